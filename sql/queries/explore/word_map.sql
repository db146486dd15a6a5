-- Words drawn evenly from each half octave of tf, in an order that their spelling alone decides.
WITH banded AS NOT MATERIALIZED (
    SELECT word, tf, entropy, is_stop, floor(2 * log2(tf))::INTEGER AS band, hash(word) / 2 ^ 64 AS draw
    FROM words
    WHERE entropy IS NOT NULL
),

bands AS (
    SELECT band, count(*) AS words FROM banded GROUP BY band
),

drawn AS (
    SELECT word, tf, entropy, is_stop
    FROM banded
    JOIN bands USING (band)
    -- About a word's turn within its band, without sorting the band.
    ORDER BY draw * bands.words, word
    LIMIT $limit OFFSET $offset
)

SELECT word, tf, entropy, is_stop
FROM drawn
ORDER BY tf DESC, word
