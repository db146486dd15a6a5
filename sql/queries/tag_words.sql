-- What the store knows of each word of some documents. Each share is smoothed, so a new word is middling and specific.
WITH scale AS (
    SELECT max(entropy) AS highest, 1 - sum(total) / (2 * $window * sum(tf)) AS ending_rate FROM words
),

known AS (
    SELECT vocabulary.token, word_id, tf, df, entropy FROM words JOIN vocabulary USING (word)
),

sides AS (
    SELECT word_id, sum(left_total) / $window AS preceded, sum(right_total) / $window AS followed
    FROM partial_sums
    WHERE word_id IN (SELECT word_id FROM known)
    GROUP BY word_id
),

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
),

counted AS (
    SELECT
        token,
        word,
        word NOT IN (FROM stoplist) AND regexp_matches(word, '\pL') AS is_content,
        coalesce(COLUMNS('^(tf|df|entropy|preceded|followed|after_stop|before_stop)$'), 0) AS "\0",
        coalesce(log2(documents / df * (1 - exp(-tf / documents))), 0) AS ridf
    FROM vocabulary
    LEFT JOIN known USING (token)
    LEFT JOIN sides USING (word_id)
    LEFT JOIN beside_stop_words USING (word_id)
    CROSS JOIN corpus
)

SELECT
    token,
    word,
    is_content,
    if(is_content, 1 - entropy / (coalesce(highest, 0) + 0.1), NULL) AS specificity,
    if(is_content, log2((documents + 2) / (df + 1)) / log2(documents + 2), NULL) AS rarity,
    if(is_content, least(0.8, 0.05 + greatest(0, (ridf * df + 1) / (df + 2))), NULL) AS burstiness,
    -- Modifiers are followed by content words, heads follow them and end clauses, and verbs do little of either.
    least(1, (followed - before_stop + 1) / (tf + 2) / 0.7) AS opening,
    sqrt(
        least(1, (preceded - after_stop + 1) / (tf + 2) / 0.6)
        * least(1, (tf - followed + 0.4) / (1.5 * ending_rate * tf + 0.5))
    ) AS closing
FROM counted
CROSS JOIN scale
CROSS JOIN corpus
ORDER BY token
