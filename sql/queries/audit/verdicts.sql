-- One row per document of the run: why it is dropped or cut, if it is, how many tokens that removes, and the evidence.
-- A document that stays in the place of different ones is never emptied, and one that is emptied takes its copies along.
WITH made_cuts AS (
    SELECT * FROM cuts
    WHERE NOT (is_all AND doc_id IN (SELECT kept_doc_id FROM dropped WHERE similarity < 1))
),
removals AS (
    SELECT doc_id, if(is_all, 'emptied', 'repeats') AS reason, tokens, passage, ranges FROM made_cuts
    UNION ALL BY NAME
    SELECT dropped.* FROM dropped ANTI JOIN made_cuts ON made_cuts.doc_id = kept_doc_id AND is_all
    UNION ALL BY NAME
    SELECT dropped.doc_id, 'emptied' AS reason, made_cuts.passage
    FROM dropped JOIN made_cuts ON made_cuts.doc_id = kept_doc_id AND is_all
)
SELECT
    documents.id, documents.path, documents.line, reason, coalesce(removals.tokens, documents.tokens) AS tokens,
    kept.id AS kept_id, similarity, item_id, passage, documents.doc_id, kept_doc_id, ranges
FROM documents
LEFT JOIN removals ON removals.doc_id = documents.doc_id
LEFT JOIN documents AS kept ON kept.doc_id = kept_doc_id
