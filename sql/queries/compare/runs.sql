-- The kept runs, newest first. Each has a file of its own, so their rows come as a list.
SELECT run_id, started_at, finished_at, documents::BIGINT AS documents, tokens::BIGINT AS tokens, run_id = $current AS current
FROM (SELECT unnest($runs, recursive := true))
ORDER BY run_id DESC
LIMIT $limit OFFSET $offset
