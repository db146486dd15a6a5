-- One row per document in a cluster of duplicates. Clusters are numbered from the largest, and then by first document.
WITH members AS (
    SELECT doc_id, first_doc_id FROM later_copies
    UNION ALL
    SELECT DISTINCT first_doc_id, first_doc_id FROM later_copies
),
clusters AS (
    SELECT first_doc_id, count(*) AS size, row_number() OVER (ORDER BY count(*) DESC, first_doc_id) AS cluster
    FROM members
    GROUP BY first_doc_id
)
SELECT cluster, doc_id, id, path, line, tokens, doc_id = first_doc_id AS keep, size
FROM members
JOIN clusters USING (first_doc_id)
JOIN documents USING (doc_id)
ORDER BY cluster, doc_id
