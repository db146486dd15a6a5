-- table: One row per token shard that the run was counted from. Internal.
SELECT name, first_doc_id, documents
FROM input_shards
