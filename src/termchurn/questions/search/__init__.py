"""Search and look up."""
