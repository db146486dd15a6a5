"""Find and tag documents, and improve queries."""
