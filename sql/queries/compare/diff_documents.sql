-- The documents that only one of two runs has. A document is known by a hash of its tokens and by its own id, if it has
-- one, so it may move. Copies are paired in order, those that stayed in place first.
WITH sides AS (
    SELECT 'removed' AS change, documents.*, own.id AS own_id, digest
    FROM old_digests JOIN old.documents USING (doc_id) JOIN old.document_rows AS own USING (doc_id)
    UNION ALL BY NAME
    SELECT 'added' AS change, documents.*, own.id AS own_id, digest
    FROM new_digests JOIN new.documents USING (doc_id) JOIN new.document_rows AS own USING (doc_id)
),

placed AS (
    SELECT
        *,
        count(DISTINCT change) OVER (PARTITION BY digest, own_id, path, line) AS at_line,
        count(DISTINCT change) OVER (PARTITION BY digest, own_id, path) AS in_file
    FROM sides
),

numbered AS (
    SELECT *, row_number() OVER (PARTITION BY digest, own_id, change ORDER BY at_line DESC, in_file DESC, doc_id) AS copy
    FROM placed
),

unpaired AS (
    FROM numbered QUALIFY count(*) OVER (PARTITION BY digest, own_id, copy) = 1
)

SELECT change, doc_id, id, path, line, tokens
FROM unpaired
WHERE $direction = 'both' OR ($direction = 'rising') = (change = 'added')
ORDER BY change, doc_id
