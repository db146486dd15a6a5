-- The records that `clean` drops or cuts, in the corpus's order.
SELECT id, path, line, reason, tokens, kept_id, similarity, item_id, passage, doc_id, kept_doc_id
FROM (
    SELECT * FROM verdicts WHERE reason IS NOT NULL
    UNION ALL BY NAME
    SELECT path, line, if(path IN (SELECT path FROM source_files), $reason, 'skipped') AS reason FROM rejects
)
ORDER BY path, if(doc_id IS NULL, 1, 0), doc_id, line
