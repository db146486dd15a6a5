-- Every group.
SELECT group_name, documents, tokens
FROM groups
ORDER BY group_name
LIMIT $limit OFFSET $offset
