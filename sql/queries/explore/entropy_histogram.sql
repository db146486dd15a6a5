-- The number of words in each bin of entropy from 0 up, empty bins too.
WITH counts AS (
    SELECT floor(round(entropy, 9) / $width)::BIGINT AS bin, count(*) AS words
    FROM words
    WHERE tf >= $least_tf AND entropy IS NOT NULL
    GROUP BY bin
)

SELECT bin * $width AS "from", (bin + 1) * $width AS "to", coalesce(words, 0) AS words
FROM (SELECT unnest(range(max(bin) + 1)) AS bin FROM counts)
LEFT JOIN counts USING (bin)
ORDER BY bin
