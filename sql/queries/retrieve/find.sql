-- The documents that were ranked, with their passages.
SELECT rank, score, doc_id, id, path, line, passage
FROM ranked
JOIN documents USING (doc_id)
ORDER BY rank
