"""The environment of the ranks, which is the same on every host and under every launcher."""

import os
import re

from termchurn.compute import library, parcel
from termchurn.inputs.places import address_key

FIXED = {
    # Each library would start a thread for every core, in every rank.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ARROW_IO_THREADS", "POLARS_MAX_THREADS"), "1"),
    "PYTHONFAULTHANDLER": "1",
    # Fresh pages are slow, so have one allocator, and let it use the buffers of a batch again for the next.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(20 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(40 << 20),
}

# Read as Python starts, and never secret, so these may stand in a command.
AT_START = re.compile(
    "HOME|LANG|LC_ALL|LC_CTYPE|TZ|(DY)?LD_LIBRARY_PATH|LD_PRELOAD|"
    "PYTHON(PATH|HOME|USERBASE|NOUSERSITE|UTF8|HASHSEED|WARNINGS|DONTWRITEBYTECODE|PYCACHEPREFIX|PROFILEIMPORTTIME)"
)
# Read later: settings, and what reaching remote inputs takes. These travel in the parcel.
LATER = re.compile(
    "PATH|USER|LOGNAME|TMPDIR|(TERMCHURN|XDG|NUMBA|ICU|COVERAGE)_.*|"
    "(AWS|BOTO|S3FS|GOOGLE|GCLOUD|CLOUDSDK|GCS|GCSFS|GCE|AZURE|HF|HUGGINGFACE|HUGGING_FACE|FSSPEC)_.*|"
    "STORAGE_EMULATOR_HOST|NETRC|KRB5.*|SSH_AUTH_SOCK|SSL_CERT_(FILE|DIR)|.*_CA_BUNDLE|(?i:(https?|ftp|all|no)_proxy)"
)
SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|CONNECTION_STRING|FSSPEC|PROXY|NOTIFY|PARCEL", re.IGNORECASE)
# Left by a launcher that started this process, as in `srun termchurn run`. The ranks would take them for their own.
OF_OUTER_JOB = re.compile("PMI_(FD|PORT|ID|JOBID|RANK|SIZE)|PMIX_(?!MCA_).*|OMPI_COMM_WORLD_.*")

# On one host a run needs no network. System V memory, unlike UCX's other kind, takes no room in /dev/shm.
LOCAL_ENVIRONMENT = {
    "UCX_TLS": "self,sysv",
    "UCX_MODULES": "^ib,rdmacm",
    # Only network cards need to hear of freed memory. UCX spins for 5 ms over each function that it hooks for them.
    "UCX_MEM_EVENTS": "no",
    "MPIEXEC_STDOUTBUF": "line",
}
SITE_DEFAULTS = {
    # The manager mostly sleeps, and needs no slot of its own. The first is for Open MPI 4, the second for 5.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # Otherwise srun waits for ranks that are waiting for a dead one.
    "SLURM_KILL_BAD_EXIT": "1",
}


def for_local_launcher() -> dict[str, str]:
    """The whole environment of the bundled launcher, and so of its ranks."""
    return _inherited(AT_START) | FIXED | LOCAL_ENVIRONMENT | parcel.packed(_carried())


def for_site_launcher() -> dict[str, str]:
    """Any other launcher may need any variable for itself."""
    own = {name: value for name, value in os.environ.items() if not OF_OUTER_JOB.fullmatch(name)}
    protocol = {"SLURM_MPI_TYPE": "pmi2"} if library.is_bundled() else {}
    return SITE_DEFAULTS | own | protocol | parcel.packed(_carried())


def command_prefix() -> list[str]:
    """Sets what a rank needs in order to start, on a host to which the launcher passes nothing."""
    chosen = {name: os.environ[name] for name in library.CHOICES if os.environ.get(name)}
    return ["env", *(f"{name}={value}" for name, value in (_inherited(AT_START) | chosen | FIXED).items())]


def without_secrets(text: str) -> str:
    """A launcher that is told to be verbose prints its environment."""
    carried = _inherited(LATER)
    for name, value in (parcel.packed(carried) | carried).items():
        # A short value is a switch, and would match anywhere.
        if SECRET.search(name) and len(value) >= 8 and name.lower() != "no_proxy":
            text = text.replace(value, "***")
    return text


def _carried() -> dict[str, str]:
    address_key()
    return _inherited(LATER)


def _inherited(names: re.Pattern[str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if names.fullmatch(name)}
