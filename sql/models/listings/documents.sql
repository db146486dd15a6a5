-- view: One row per document that holds a token.
SELECT
    document_rows.doc_id AS doc_id,
    coalesce(document_rows.id, source_files.path || ':' || document_rows.line) AS id,
    source_files.path AS path,
    document_rows.line AS line,
    document_rows.tokens AS tokens,
    document_rows.group_name AS group_name
FROM document_rows
JOIN source_files USING (source_id)
