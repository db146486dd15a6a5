-- One row per document in a cluster of duplicates. Clusters are numbered from the largest, and then by first document.
WITH clusters AS (
    SELECT first_doc_id, count(*) AS size, row_number() OVER (ORDER BY count(*) DESC, first_doc_id) AS cluster
    FROM members
    GROUP BY first_doc_id
)
SELECT
    cluster, documents.doc_id, documents.id, documents.path, documents.line, documents.tokens,
    kept.doc_id IS NULL AS keep, size,
    kept.id AS kept_id, kept.doc_id AS kept_doc_id, if(kept.doc_id IS NULL, NULL, members.similarity) AS similarity
FROM members
JOIN clusters USING (first_doc_id)
JOIN documents ON documents.doc_id = members.doc_id
LEFT JOIN documents AS kept ON kept.doc_id = nullif(members.kept_doc_id, members.doc_id)
ORDER BY cluster, documents.doc_id
