-- table: One row per input file, with its number and a hash of its content. Internal: use sources.
SELECT source_id, path, bytes, documents, tokens, cached, digest
FROM input_sources
