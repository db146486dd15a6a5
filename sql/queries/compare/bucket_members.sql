-- Each document with each bucket that it is in. `valued` has a row for each document and value.
SELECT DISTINCT doc_id::BIGINT AS doc_id, bucket, tokens
FROM valued
JOIN named ON valued.value IS NOT DISTINCT FROM named.value
JOIN buckets USING (name)
JOIN document_rows USING (doc_id)
ORDER BY doc_id
