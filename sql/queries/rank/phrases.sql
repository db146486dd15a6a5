-- Whole phrases, best first.
SELECT ngram, n, tf, df, tfidf, left_entropy, right_entropy, score, rank
FROM phrases
WHERE ($length IS NULL OR n = $length)
    AND ($contains IS NULL OR contains(' ' || ngram || ' ', ' ' || $contains || ' '))
ORDER BY rank
LIMIT $limit OFFSET $offset
