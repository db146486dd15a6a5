-- table: One row per value of the --group-by field.
SELECT group_name, count(*) AS documents, sum(tokens)::BIGINT AS tokens
FROM document_rows
GROUP BY group_name
ORDER BY group_name
