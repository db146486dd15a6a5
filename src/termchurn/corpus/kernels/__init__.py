"""The kernels that make shards and search them."""
