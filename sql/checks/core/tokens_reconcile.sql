-- Words, documents and sources each add up to the corpus.
WITH sums AS (
    SELECT 'words' AS what, sum(tf) AS tokens, NULL AS documents FROM words
    UNION ALL
    SELECT 'documents', sum(tokens), count(*) FROM document_rows
    UNION ALL
    SELECT 'sources', sum(tokens), sum(documents) FROM source_files
)

SELECT sums.*
FROM sums
CROSS JOIN corpus
WHERE sums.tokens IS DISTINCT FROM corpus.tokens OR sums.documents <> corpus.documents
