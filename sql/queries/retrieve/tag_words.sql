-- What the store knows of each word of `vocabulary`, in its order. A word that the store lacks has zeros.
WITH known AS (
    SELECT word, word_id, tf, df, entropy, left_entropy, right_entropy FROM words SEMI JOIN vocabulary USING (word)
),

sides AS (
    SELECT word_id, sum(left_total) / $window AS preceded, sum(right_total) / $window AS followed
    FROM partial_sums
    WHERE word_id IN (SELECT word_id FROM known)
    GROUP BY word_id
),

-- Which further neighbours a store has depends on how the work was divided.
commonest AS (
    SELECT *
    FROM neighbor_counts
    WHERE word_id IN (SELECT word_id FROM known)
    QUALIFY rank() OVER (PARTITION BY word_id ORDER BY left_count + right_count DESC, neighbor_id) <= 20
),

beside_stop_words AS (
    SELECT word_id, sum(left_count) / $window AS after_stop, sum(right_count) / $window AS before_stop
    FROM commonest
    WHERE neighbor_id IN (SELECT word_id FROM words WHERE is_stop)
    GROUP BY word_id
)

SELECT
    word NOT IN (FROM stoplist) AND regexp_matches(word, '\pL') AS is_content,
    regexp_matches(word, '[\pN'']') AS has_digit_or_apostrophe,
    coalesce(COLUMNS('^(tf|df|entropy|left_entropy|right_entropy|after_stop|before_stop)$'), 0)::DOUBLE AS "\0",
    coalesce(tf, 0) - coalesce(preceded, 0) AS after_break,
    coalesce(tf, 0) - coalesce(followed, 0) AS before_break
FROM vocabulary
LEFT JOIN known USING (word)
LEFT JOIN sides USING (word_id)
LEFT JOIN beside_stop_words USING (word_id)
ORDER BY token
