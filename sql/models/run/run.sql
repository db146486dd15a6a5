-- table: One row, for the run that built this file.
SELECT
    getvariable('run_id') AS run_id,
    getvariable('format_version')::INTEGER AS format_version,
    getvariable('version') AS version,
    getvariable('started_at')::TIMESTAMP AS started_at,
    getvariable('finished_at')::TIMESTAMP AS finished_at,
    getvariable('settings')::JSON AS settings,
    documents,
    tokens,
    getvariable('oversized_tokens')::BIGINT AS oversized_tokens,
    (SELECT count(*) FROM rejects) AS rejected
FROM corpus
