"""Finds the hits of patterns in shards."""
