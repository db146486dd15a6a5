"""What questions share: an open run, its slices and their cache, the hits of patterns, and rows."""
