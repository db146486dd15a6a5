"""The settings that fit a run to its machines. None changes a result."""

from dataclasses import dataclass

from termchurn.settings import parsing
from termchurn.settings.declaring import setting


@dataclass(frozen=True)
class Tuning:
    workers: int | None = setting(
        None,
        "N",
        parsing.whole(1, 4096),
        "MPI ranks that compute. By default, the usable cores, if the input is large.",
    )
    memory: int | None = setting(
        None, "SIZE", parsing.size, "Memory cap on each host, such as 2GB. By default, half of what is free."
    )
    scratch: str | None = setting(
        None,
        "DIR",
        parsing.text,
        "The folder for temporary files. It may be local to each host. By default, in the store.",
    )
    sub: int | None = setting(
        None, "S", parsing.whole(1, 65536), "Parts that one word spreads over. By default, chosen for the job."
    )
    parts: int | None = setting(None, "P", parsing.whole(1, 65536), "Parts in all. By default, chosen for the job.")
    launcher: str | None = setting(
        None, "CMD", parsing.command, "Starts the ranks, such as srun. By default, the bundled mpiexec."
    )
    force: bool = setting(False, "", parsing.switch, "Count and publish even if nothing has changed.")
