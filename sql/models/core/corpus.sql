-- table: One row, with the size of the corpus, which views compute from. Internal: use run.
SELECT getvariable('documents')::BIGINT AS documents, getvariable('tokens')::BIGINT AS tokens
