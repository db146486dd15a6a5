-- Hits that were found and quoted in the shards, with their documents.
SELECT "left", match, "right", doc_id, id, path, line, start, "end"
FROM occurrences
JOIN documents USING (doc_id)
ORDER BY place
