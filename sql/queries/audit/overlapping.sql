-- One row per corpus document that shares a run with a given one: the longest such run, and whose it is.
SELECT doc_id, 'overlap' AS reason, item_id, passage
FROM matches
QUALIFY row_number() OVER (PARTITION BY doc_id ORDER BY tokens DESC, item_id, passage) = 1
