-- The words of highest entropy, or none if the stoplist covers enough of the corpus to be its function words.
WITH scale AS (
    SELECT
        round(max(entropy, $most)[least($most, 1 + count(*) // 20)], 9) AS least_generic,
        sum(tf * is_stop::INTEGER) / sum(tf) AS stopped
    FROM words
)

SELECT word
FROM words
CROSS JOIN scale
WHERE stopped < $fitting_share AND entropy > 0 AND round(entropy, 9) >= least_generic
