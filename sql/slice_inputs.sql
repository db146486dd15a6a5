-- The inputs of the listings for a slice: the rows of the database `parent` for the doc_ids in `slice`.
CREATE TEMPORARY VIEW input_documents AS
FROM parent.document_rows
SEMI JOIN slice USING (doc_id);

-- Shards stay whole, since documents keep their numbers.
CREATE TEMPORARY VIEW input_shards AS
FROM parent.shards;

-- A run reports on all that it read. A slice of a finished run has only the files of its own documents.
CREATE TEMPORARY VIEW input_rejects AS
SELECT source_id, line, reason
FROM parent.rejects
JOIN parent.source_files USING (path)
WHERE getvariable('with_all_inputs');

CREATE TEMPORARY VIEW input_left_out AS
SELECT path, reason
FROM parent.rejects
ANTI JOIN parent.source_files USING (path)
WHERE getvariable('with_all_inputs');

CREATE TEMPORARY VIEW input_sources AS
WITH kept AS (
    SELECT source_id, count(*) AS documents, sum(tokens)::BIGINT AS tokens, bit_xor(hash(line, tokens)) AS choice
    FROM input_documents
    GROUP BY source_id
)

SELECT
    files.source_id,
    files.path,
    files.bytes,
    coalesce(kept.documents, 0) AS documents,
    coalesce(kept.tokens, 0) AS tokens,
    files.cached,
    -- Equal digests must mean equal documents.
    CASE WHEN kept.documents = files.documents THEN digest ELSE concat(digest, '/', kept.choice) END AS digest
FROM parent.source_files AS files
LEFT JOIN kept USING (source_id)
WHERE kept.documents > 0 OR getvariable('with_all_inputs')
ORDER BY source_id
