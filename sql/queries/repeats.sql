-- Repeated passages, by the tokens that all but one copy take up.
SELECT text, n, tf, df, id, path
FROM repeats
ORDER BY n * (tf - 1) DESC, tf DESC, text
LIMIT $limit OFFSET $offset
