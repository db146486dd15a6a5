-- The given words, in their order. One that the corpus lacks has a tf of 0.
SELECT word, coalesce(tf, 0) AS tf, coalesce(df, 0) AS df, entropy, left_entropy, right_entropy
FROM unnest($words::VARCHAR[]) WITH ORDINALITY AS asked (word, position)
LEFT JOIN (SELECT * FROM words WHERE word IN (SELECT unnest($words::VARCHAR[]))) USING (word)
ORDER BY position
LIMIT $limit OFFSET $offset
