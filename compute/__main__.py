"""What the launcher starts: `mpiexec -n WORKERS+1 python -m termchurn.compute JOB_FILE`."""

import os
import sys
from typing import NoReturn

from termchurn.compute import events, library, parcel
from termchurn.compute.lifetime import end_with_launcher, loading


def refuse(reason: str) -> NoReturn:
    events.emit("failure", text=reason, error="UsageError")
    sys.exit(2)


def start_mpi() -> None:
    if reason := library.mismatch():
        refuse(reason)
    try:
        from mpi4py import MPI  # noqa: F401
    except (RuntimeError, ImportError) as problem:
        remedy = "Check MPI4PY_LIBMPI." if "MPI4PY_LIBMPI" in os.environ else "Check how termchurn is installed there."
        refuse(f"A rank on {os.uname().nodename} cannot load MPI ({str(problem).splitlines()[-1]}). {remedy}")


if __name__ == "__main__":
    end_with_launcher()
    parcel.unpack()
    with loading():
        start_mpi()
        from termchurn.compute.rank import main
    main()
