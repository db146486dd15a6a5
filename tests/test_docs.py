"""The docs' commands, flags, tables and links, against the product."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from running import ROOT, cli

from termchurn.cli import termchurn as command_line
from termchurn.cli.reference import reference
from termchurn.settings import Settings

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EVERYTHING = "\n".join(PAGES.values())
OPTIONS = {
    name: [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    for name, command in command_line.commands.items()
}
FLAGS = {
    name: {flag for each in options for flag in each.opts + each.secondary_opts} for name, options in OPTIONS.items()
}


def page(name):
    return PAGES[ROOT / "docs" / name]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def without_times(text):
    return re.sub(r"\d{8}-\d{6}-\d{3}|\d{4}-\d\d-\d\d [\d:.]+|-{2,}", "", text).split()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.mark.slow
def test_the_examples_print_what_the_docs_show(checkout):
    cli("run", "examples/sotu.jsonl.gz", "--group-by", "party", "--repeats", 12, "--no-prefect")
    (gopher_rules,) = blocks(page("recipes.md"), "sql")
    (checkout / "gopher.sql").write_text(gopher_rules, encoding="utf-8")
    sessions = "".join(block for text in PAGES.values() for block in blocks(text, "console"))
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
    assert {command.split()[1] for command, _ in examples} >= command_line.commands.keys() - {"schedule", "dashboard"}
    for command, shown in examples:
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert (done.returncode, without_times(done.stdout)) == (0, without_times(shown)), (command, done.stderr)


def test_the_python_example_runs(checkout):
    (example,) = blocks(page("python.md"), "python")
    exec(example, names := {})
    assert names["store"].info()["documents"].item() == 233


def test_every_command_in_the_docs_has_its_flags():
    found = re.findall(r"(?:^ {4}|^\$ |^|`|bin/)termchurn ([a-z-]+)\b([^`|#\n]*)", EVERYTHING, re.MULTILINE)
    commands = [
        (name, set(re.findall(r" (--[a-z-]+)", rest))) for name, rest in found if name in FLAGS or " --" in rest
    ]
    assert len(commands) > 20
    assert not [(name, flags) for name, flags in commands if not flags <= FLAGS[name] | {"--help"}]


def test_the_tables_of_flags_give_the_real_defaults():
    rows = re.findall(r"^\| `--([a-z-]+)[^|]*\| `([^`]+)` \|", EVERYTHING, re.MULTILINE)
    stated = {name.replace("-", "_"): value for name, value in rows if f"--{name}" in FLAGS["run"] - {"--store"}}
    assert len(stated) >= 5
    assert Settings(**stated) == Settings()


def test_the_tables_of_the_store_are_listed_with_their_columns(demo_store):
    section = page("store.md").partition("## Tables")[2].partition("\n## ")[0]
    listed = {
        table: re.findall(r"`(\w+)`", columns)
        for table, columns in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", section, re.MULTILINE)
    }
    found = dict(demo_store.tables().group_by("table").agg("column").rows()) | {"fields": ["doc_id"]}
    assert {table: listed.get(table) for table in found} == found


def test_the_reference_is_what_the_declarations_give():
    assert page("reference.md") == reference(), "Run `make reference`."


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    assert path.name == "README.md" or f"docs/{path.name}" in PAGES[ROOT / "README.md"]
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[path]):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists()
        headings = re.findall("^#+ (.*)", PAGES.get(linked, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in headings]
