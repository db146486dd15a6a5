"""Numba kernels: loops over NumPy arrays that know nothing of MPI or files. `native` says how they are built."""
