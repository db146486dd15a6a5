-- What top ranks.
SELECT *
FROM ngrams
WHERE tf >= $least_tf
