-- The phrases that hold the most of some words, and something more.
WITH holding AS (
    SELECT ngram, n, tf, df, rank, len(list_intersect(string_split(ngram, ' '), $words::VARCHAR[])) AS shared
    FROM candidates
)

SELECT ngram, n, tf, df
FROM holding
WHERE shared BETWEEN 1 AND n - 1
ORDER BY shared DESC, rank, ngram
LIMIT $limit OFFSET $offset
