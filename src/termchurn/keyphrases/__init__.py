"""Finds the keyphrases of documents. `tagger.py` shows the steps in order, and docs/applications.md the method."""
