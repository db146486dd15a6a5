-- Occurrences that were found in the shards, with their documents.
SELECT id, path, line, "left", match, "right"
FROM occurrences
JOIN documents USING (doc_id)
ORDER BY place
