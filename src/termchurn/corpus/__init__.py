"""What a store keeps of the text: shards of tokens, their wording and index, and the patterns that search them."""
