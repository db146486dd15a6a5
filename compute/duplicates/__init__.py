"""What documents have in common, found from the shards of a finished run: near-duplicates, and boilerplate."""
