"""The stages of a run, which `termchurn.runner` puts in order, and the counting of slices."""
