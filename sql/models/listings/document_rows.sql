-- table: One row per document, with its file as a number. Internal: use documents.
SELECT doc_id, id, source_id, line, tokens, group_name
FROM input_documents
ORDER BY doc_id
