-- table: One row, with what views and slices need to know of the run. Internal: use run.
SELECT
    getvariable('documents')::BIGINT AS documents,
    getvariable('tokens')::BIGINT AS tokens,
    getvariable('stoplist_text')::VARCHAR AS stoplist_text
