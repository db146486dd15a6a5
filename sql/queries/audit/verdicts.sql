-- One row per document of the run: why it is dropped or cut, if it is, and how many tokens that removes.
WITH cuts AS (
    SELECT doc_id, sum(stop - start)::BIGINT AS tokens, list([start, stop] ORDER BY start) AS stretches
    FROM stretches
    GROUP BY doc_id
)
SELECT
    documents.doc_id, documents.id, documents.path, documents.line,
    CASE
        WHEN dropped.reason IS NOT NULL THEN dropped.reason
        WHEN cuts.tokens = documents.tokens THEN 'emptied'
        WHEN cuts.tokens > 0 THEN 'repeats'
    END AS reason,
    coalesce(cuts.tokens, documents.tokens) AS tokens,
    kept.id AS kept_id,
    cuts.stretches
FROM documents
LEFT JOIN dropped ON dropped.doc_id = documents.doc_id
LEFT JOIN cuts ON cuts.doc_id = documents.doc_id
LEFT JOIN documents AS kept ON kept.doc_id = dropped.kept
