"""Moves records between ranks, and to disk when they outgrow memory."""
