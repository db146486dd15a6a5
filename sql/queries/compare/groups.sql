-- Every group.
SELECT group_name, count(*) AS documents, sum(tokens)::BIGINT AS tokens
FROM chosen_documents
GROUP BY group_name
ORDER BY group_name
LIMIT $limit OFFSET $offset
