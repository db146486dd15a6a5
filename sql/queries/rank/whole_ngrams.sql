-- What top --whole ranks: single words, and the rows of phrases.
SELECT *
FROM ngrams
WHERE tf >= $least_tf AND (n = 1 OR ngram IN (SELECT ngram FROM phrases WHERE tf >= $least_tf))
