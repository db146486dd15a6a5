-- Those of the given words that the corpus has.
SELECT word, tf
FROM words
WHERE word IN (SELECT unnest($words::VARCHAR[]))
