"""Makes, writes and opens shards."""
