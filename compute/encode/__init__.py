"""Turns input files into token shards, and their vocabularies into one dictionary."""
