-- What the store knows of some words, in their order.
SELECT word, coalesce(tf, 0) AS tf, coalesce(df, 0) AS df, entropy, idf
FROM unnest($words::VARCHAR[]) WITH ORDINALITY AS typed (word, place)
LEFT JOIN words USING (word)
ORDER BY place
