-- Every passage occurs at least twice, and 1 <= df <= tf.
SELECT doc_id, n, tf, df
FROM repeats
WHERE tf < 2 OR df NOT BETWEEN 1 AND tf
