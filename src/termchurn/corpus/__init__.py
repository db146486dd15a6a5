"""What a store keeps of the text: shards of tokens, the original text, an index, and pattern search."""
