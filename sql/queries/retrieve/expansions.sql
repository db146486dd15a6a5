-- The phrases that hold the most of some words, and something more.
WITH holding AS (
    SELECT ngram, n, tf, df, rank, len(list_intersect(string_split(ngram, ' '), $words::VARCHAR[])) AS shared
    FROM candidates
    -- Splitting every phrase would be slow. A pattern of very many words would be too large.
    WHERE regexp_matches(
        ngram,
        if(len($words::VARCHAR[]) BETWEEN 1 AND 50, list_reduce([regexp_escape(word) FOR word IN $words::VARCHAR[]], lambda a, b: a || '|' || b), '')
    )
)

SELECT ngram, n, tf, df
FROM holding
WHERE shared BETWEEN 1 AND n - 1
ORDER BY shared DESC, rank, ngram
LIMIT $limit OFFSET $offset
