-- The commonest whole phrases that hold a shorter one. The first test is the quick one.
SELECT ngram, n, tf, df
FROM phrases
WHERE contains(ngram, $clue) AND contains(' ' || ngram || ' ', ' ' || $phrase || ' ') AND ngram != $phrase
ORDER BY tf DESC, ngram
LIMIT $limit OFFSET $offset
