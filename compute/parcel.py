"""How credentials and settings reach a rank on any host: in a few variables, and never in a command or a file.

MPICH's launchers and srun pass on every variable, but the local one only 193. Open MPI passes on those named OMPI_*.
"""

import binascii
import json
import os
from collections.abc import Mapping

PREFIX = "OMPI_TERMCHURN_PARCEL_"
# Linux allows a variable 128 KiB.
PART_CHARACTERS = 100_000


def packed(variables: Mapping[str, str]) -> dict[str, str]:
    text = binascii.b2a_base64(json.dumps(variables).encode(), newline=False).decode()
    starts = range(0, len(text), PART_CHARACTERS)
    return {f"{PREFIX}{part:03}": text[start : start + PART_CHARACTERS] for part, start in enumerate(starts)}


def unpack() -> None:
    """Set the variables that were packed for this process."""
    if text := "".join(os.environ.pop(name) for name in sorted(os.environ) if name.startswith(PREFIX)):
        os.environ.update(json.loads(binascii.a2b_base64(text)))
