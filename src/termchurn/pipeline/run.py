"""What the stages of one run share."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from termchurn.errors import OUT_OF_SPACE_CODES, TermchurnError, TransientError, out_of_space
from termchurn.folder import StoreFolder
from termchurn.permissions import OWNER, private_folder
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.pipeline.head_start import HeadStart
    from termchurn.sql.expressions import Content

# A step's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]
# What the documents of a database say.
ContentOf = Callable[[StoreFolder, Path], "Content"]


@dataclass(frozen=True)
class Outcome:
    """If `is_unchanged`, nothing was published, and `run_id` is the run that is still current."""

    store: Path
    run_id: str
    is_unchanged: bool
    files: int
    cached_files: int
    text_bytes: int
    documents: int
    tokens: int
    oversized_tokens: int
    rejected: int
    min_count: int | None
    stage_seconds: dict[str, float]
    seconds: float
    # The SQL type of each field.
    fields: dict[str, str]
    recognised_languages: tuple[str, ...]
    deleted_runs: list[str]


class Run(ExitStack):
    """Writes only in `work`, which it makes, and in scratch. Leaving removes its files from both."""

    def __init__(
        self,
        settings: Settings,
        folder: StoreFolder,
        work: Path,
        progress: Progress,
        content_of: ContentOf | None = None,
    ) -> None:
        super().__init__()
        self.content_of = content_of
        self.settings, self.folder, self.work, self.progress = settings, folder, work, progress
        self.started_at, self._started = datetime.now(UTC), time.perf_counter()
        self.stage_seconds: dict[str, float] = {}
        # Who may read what it writes, beside its owner.
        self.audience = OWNER

        work.mkdir(0o700)
        self.callback(shutil.rmtree, work, ignore_errors=True)
        self.database = work / "store.duckdb"
        self.scratch = Path(settings.scratch).expanduser().absolute() if settings.scratch else work
        # Named after the store, so that its next run finds what a killed one left.
        self.sql_scratch = self.scratch / f"termchurn-{xxhash.xxh3_64_hexdigest(bytes(folder.path))}"
        shutil.rmtree(self.sql_scratch, ignore_errors=True)
        # DuckDB would let everyone read what it spills. A scratch folder that cannot be used is refused later.
        with suppress(OSError):
            private_folder(self.sql_scratch)
        self.callback(shutil.rmtree, self.sql_scratch, ignore_errors=True)
        self.open_builders = self.enter_context(ExitStack())
        self.head_start: HeadStart | None = None
        # Loading deletes the ranks' files.
        self.has_counts = False

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.stage_seconds[stage] = time.perf_counter() - started

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn what the disk and DuckDB raise into errors that name a remedy."""
    try:
        yield
    except TermchurnError:
        raise
    except OSError as problem:
        if problem.errno in OUT_OF_SPACE_CODES:
            raise out_of_space(problem) from None
        raise TransientError(f"Could not use a file: {problem}. Check --store and --scratch.") from None
    except Exception as problem:
        # DuckDB gives one cause many types, depending on where it strikes.
        cause = str(problem).partition("\n")[0]
        if cause == "Query interrupted":
            raise KeyboardInterrupt from None
        if any(sign in str(problem) for sign in ("No space left", "quota exceeded", "File too large", "max_temp_dir")):
            raise out_of_space(cause) from None
        if "Out of Memory" in cause or "failed to pin block" in cause:
            raise TermchurnError(f"The SQL stage ran out of memory ({cause}). Raise --memory.") from None
        raise
