import re

import pytest
from running import ADDRESSES, ROOT, query

import termchurn
from termchurn.dashboard.pages.tools import EXAMPLES

MANUAL = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^### (.+)\n(?:[^#`].*\n|`[^`].*\n|\n)*```sql\n((?s:.*?))```", MANUAL, re.MULTILINE))


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    return termchurn.run(ADDRESSES, store=tmp_path_factory.mktemp("recipes") / "termchurn-store", group_by="year")


def test_no_recipe_is_passed_over():
    assert len(RECIPES) == MANUAL.count("```sql") > 0


@pytest.mark.parametrize("title", RECIPES | EXAMPLES)
def test_a_recipe_finds_rows_in_the_console_and_in_plain_duckdb(addresses, title):
    recipe = (RECIPES | EXAMPLES)[title]
    assert len(addresses.console(recipe).rows) == len(query(addresses.path, recipe)) > 0


def test_the_notebook_examples_run(addresses, monkeypatch):
    monkeypatch.chdir(addresses.path.parent)
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    for example in examples:
        names = {}
        exec(example, names)
        assert names["frame"].height > 0
