-- Every phrase has a positive, finite score.
SELECT ngram, score
FROM phrases
WHERE score IS NULL OR score <= 0 OR NOT isfinite(score)
