"""Which MPI library the ranks load, and whether their launcher can connect it."""

import os
from importlib.util import find_spec
from pathlib import Path

CHOICES = ("MPI4PY_LIBMPI", "MPI4PY_MPIABI")


def is_bundled() -> bool:
    """mpi4py's wheel loads the bundled MPICH unless told otherwise. A build from source has its own library."""
    spec = find_spec("mpi4py")
    is_wheel = spec and spec.origin and any(Path(spec.origin).parent.glob("MPI.mpich.*"))
    return bool(is_wheel) and not any(map(os.environ.get, CHOICES))


def mismatch() -> str | None:
    """In a rank: why the bundled MPICH, which speaks only PMI-1 and PMI-2, will not find the others."""
    if "PMI_FD" in os.environ or "PMI_PORT" in os.environ or not is_bundled():
        return None
    if "OMPI_COMM_WORLD_SIZE" in os.environ:
        return "--launcher is Open MPI's, so set MPI4PY_LIBMPI to Open MPI's library, such as libmpi.so.40."
    if "SLURM_STEP_ID" in os.environ:
        return "srun started the ranks without PMI-2, which the bundled MPICH needs. Give --launcher 'srun --mpi=pmi2'."
    return "--launcher started the ranks without PMI. Use mpiexec, or set MPI4PY_LIBMPI to the library of its MPI."
