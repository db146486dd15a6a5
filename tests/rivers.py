"""Records with fields of every kind, their store, and a store of one slice of them."""

import random
from datetime import date, timedelta

import pytest
from running import write_jsonl

import termchurn

WORDS = ["red", "kite", "grey", "heron", "otter", "river", "pond", "bank", "fish", "reed", "mill", "weir", "the", "of"]


SETTINGS = {"group_by": "team", "repeats": 4, "workers": 1}


NORTH = "user.side = 'north' AND created < '2024-04-01'"


def is_north(record):
    return record["user"]["side"] == "north" and record["created"] < "2024-04-01"


@pytest.fixture(scope="session")
def river_records():
    chance = random.Random(1)

    def record(number):
        side = chance.choice(["north", "south"])
        words = chance.choices(WORDS, range(1, 15) if side == "north" else range(14, 0, -1), k=chance.randint(3, 30))
        day = date(2024, 1, 1) + timedelta(chance.choice([*range(31), *range(60, 120)]))
        return {
            "id": f"r{number}",
            "text": " ".join(word + "." * (chance.random() < 0.1) for word in words),
            "created": str(day),
            "team": chance.choice("abc"),
            "user": {"side": side},
            "labels": chance.choices(["x", "y", "z"], k=chance.randint(0, 3)),
            "due": f"0{chance.randint(1, 9)}/0{chance.randint(1, 9)}/2024",
        }

    return list(map(record, range(400)))


@pytest.fixture(scope="session")
def river_store(river_records, tmp_path_factory):
    """Two runs, of several shards. The second added a file."""
    folder = tmp_path_factory.mktemp("slices")
    files = write_jsonl(folder / "a.jsonl", river_records[:300]), write_jsonl(folder / "b.jsonl", river_records[300:])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"piece_bytes": 20000, "small_file_bytes": 1}')
        termchurn.run(files[0], store=folder / "store", **SETTINGS)
        return termchurn.run(files, store=folder / "store", **SETTINGS)


@pytest.fixture(scope="session")
def north_store(river_records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    return termchurn.run(
        write_jsonl(folder / "a.jsonl", filter(is_north, river_records)), store=folder / "s", **SETTINGS
    )
