-- table: One row per document and rank, with its keyphrase. Only with --tags.
SELECT doc_id, id, rank, tag, score
FROM input_tags
JOIN documents USING (doc_id)
ORDER BY doc_id, rank
