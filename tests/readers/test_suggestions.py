import shlex

import polars as pl
import pytest
from readers.reading import refusal

from termchurn.inputs.faults import as_typed


@pytest.mark.parametrize("kind", ["ndjson", "csv", "parquet", "ipc"])
def test_the_error_suggests_the_text_field(tmp_path, kind):
    frame = pl.DataFrame({"url": ["http://a.org/" + "x" * 99], "title": ["A fox"], "user's say": ["the red fox ran"]})
    getattr(frame, f"write_{kind}")(path := tmp_path / f"my data.{kind}")
    message = refusal(path)
    assert shlex.split(message.partition("\nTry: ")[2]) == ["termchurn", "run", str(path), "--text-field", "user's say"]
    mistyped = refusal(path, text_field="titel")
    typed = as_typed(mistyped, ["tag", "a b", "--text-field=titel", "--store", "s", "--text-field", "titel"])
    assert typed.endswith("\nTry: termchurn tag 'a b' --store s --text-field title")
