"""The kernels of the MPI stage: loops over NumPy arrays that know nothing of MPI or files."""
