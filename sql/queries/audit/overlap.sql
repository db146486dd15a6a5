-- The given documents in order, with the ids of the first corpus documents that share a run with each.
WITH examples AS (
    SELECT place, list(documents.id ORDER BY doc_id) AS examples
    FROM (SELECT place, unnest(example_doc_ids) AS doc_id FROM given)
    JOIN documents USING (doc_id)
    GROUP BY place
)
SELECT
    id, tokens, covered, covered / tokens AS share, longest, documents,
    coalesce(examples.examples, []) AS examples, example_doc_ids, passage
FROM given
LEFT JOIN examples USING (place)
ORDER BY place
