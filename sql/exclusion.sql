-- Takes from the listings what they say about the documents that are not in `chosen`.
CREATE TEMPORARY TABLE places AS
SELECT path, line, bool_or(doc_id IN (FROM chosen)) AS is_chosen
FROM documents
SEMI JOIN rejects USING (path, line)
GROUP BY path, line;

-- A file goes if all its documents do, since its name may tell of them.
CREATE TEMPORARY TABLE dropped_files AS
SELECT path
FROM source_files
WHERE documents > 0 AND source_id NOT IN (SELECT source_id FROM document_rows SEMI JOIN chosen USING (doc_id));

DELETE FROM rejects
WHERE path IN (FROM dropped_files) OR (path, line) IN (SELECT (path, line) FROM places WHERE NOT is_chosen);

DELETE FROM source_files
WHERE path IN (FROM dropped_files);

-- No condition can judge a record that was not read, and its reason may quote it.
UPDATE rejects
SET reason = 'It could not be read. A run without --where gives the reason.'
WHERE path IN (SELECT path FROM source_files) AND (path, line) NOT IN (SELECT (path, line) FROM places);
