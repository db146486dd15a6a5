-- The most generic words, or the most specific.
SELECT word, tf, df, entropy, left_entropy, right_entropy
FROM words
WHERE tf >= $least_tf AND entropy IS NOT NULL
ORDER BY round(entropy, 9) * CASE WHEN $generic THEN -1 ELSE 1 END, tf DESC, word
LIMIT $limit OFFSET $offset
