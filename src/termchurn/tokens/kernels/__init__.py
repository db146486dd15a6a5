"""The kernels of the `words` tokeniser."""
