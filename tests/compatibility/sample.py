"""The sample store: two runs, with groups, repeats and a rejected record. Each store format keeps an archive of it."""

import contextlib
import json
import tarfile
from pathlib import Path

import termchurn

HERE = Path(__file__).absolute().parent

FOOTER = "Sent from the harbour office on a rainy day."
FIRST = [("north", f"The red kite flies over field {number}. {FOOTER}") for number in range(6)]
FIRST += [("south", f"A grey heron waits by pond {number}.") for number in range(5)]
SECOND = [("south", "Otters return to the river.")] * 6 + [("west", "Otters return to the river, Café 東京.")]
# The built-in lists may improve, so the sample has its own.
STOP_WORDS = "a by from on over the to"


def build(folder):
    """Write the corpus to `folder`, and count it into `folder/store`."""
    settings = {"store": "store", "group_by": "bank", "repeats": 6, "stoplist": "stop.txt", "on_error": "skip"}
    with contextlib.chdir(folder):
        Path("corpus").mkdir()
        Path("stop.txt").write_text("\n".join(STOP_WORDS.split()))
        for name, records, first_id in (("first", FIRST, 0), ("second", SECOND, len(FIRST))):
            lines = [
                json.dumps({"id": id, "bank": bank, "text": text}) for id, (bank, text) in enumerate(records, first_id)
            ]
            Path(f"corpus/{name}.jsonl").write_text("\n".join([*lines, "{broken\n"]))
            termchurn.run("corpus", workers=2, memory="1GB", **settings)
    return termchurn.Store(Path(folder, "store"))


def archive_of(format_version):
    return HERE / f"format-{format_version}.tar.xz"


def unpack(format_version, folder):
    with tarfile.open(archive_of(format_version)) as archive:
        archive.extractall(folder, filter="data")
    return termchurn.Store(Path(folder, "store"))
