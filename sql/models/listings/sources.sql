-- view: One row per input file.
SELECT path AS path, bytes AS bytes, documents AS documents, tokens AS tokens, cached AS cached
FROM source_files
