"""What is public, as a set of facts that a user can observe. A later release may add facts, and must lose none."""

import inspect
import json
import re

import httpx
from click.testing import CliRunner

import termchurn
from termchurn.cli import termchurn as command_line

# These follow the machine, the test or the corpus.
CHOSEN_SETTINGS = {"workers", "memory", "sub", "parts", "store"}
METHODS = {"__init__", "__enter__", "__exit__"}


def all_facts(store, url, empty_folder):
    return {*command_facts(), *python_facts(), *settings_facts(empty_folder), *table_facts(store), *route_facts(url)}


def command_facts():
    """Commands, flags, choices and defaults, from `--help`."""
    for command in re.findall(r"^  ([a-z][\w-]*)  +\S", _help(), re.MULTILINE):
        yield f"termchurn {command}"
        yield from _flag_facts(f"termchurn {command}", _help(command))
    yield from _flag_facts("termchurn", _help())


def _help(*command):
    return CliRunner().invoke(command_line, [*command, "--help"]).stdout


def _flag_facts(command, help):
    for usage, text in re.findall(r"^  (-\S+(?: \S+)*)(.*(?:\n {3,}.*)*)", help, re.MULTILINE):
        *_, last = words = usage.split()
        text = " ".join(re.sub(r"(?<=\w-)\n +", "", text).split())
        flags = [word.rstrip(",") for word in words if word.startswith("-")]
        yield from (f"{command} {flag} {'is a switch' if last.startswith('-') else 'takes a value'}" for flag in flags)
        if "|" in last:
            choices = [choice for choice in last.strip("[]").split("|") if choice.islower()]
            yield from (f"{command} {flags[0]} may be {choice}" for choice in choices)
        # A default of several words is a description, which may be reworded.
        if default := re.search(r"\[default: ([^\s;\]]+)[;\]]", text):
            yield f"{command} {flags[0]} defaults to {default[1]}"


def python_facts():
    """Names, signatures and error classes."""
    from termchurn.flows import analyze

    yield from _signature_facts("termchurn.flows.analyze", analyze.fn)
    for name in termchurn.__all__:
        value = getattr(termchurn, name)
        if not inspect.isclass(value):
            yield from _signature_facts(f"termchurn.{name}", value)
        elif issubclass(value, Exception):
            yield from (f"termchurn.{name} is a {base.__name__}" for base in value.__mro__[1:-2])
            yield f"termchurn.{name} exits with {value.exit_status}"
    for name in dir(termchurn.Store):
        if callable(method := getattr(termchurn.Store, name)) and (name in METHODS or not name.startswith("_")):
            yield from _signature_facts(f"termchurn.Store.{name}", method)


def _signature_facts(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or parameter.name == "self":
            continue
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name}) is at position {place}"
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"{name}({parameter.name}) may be named"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) defaults to {parameter.default!r}"


def settings_facts(folder):
    """The settings of a run that was given none."""
    store = termchurn.run(termchurn.documents(["red kite"]), store=folder)
    for name, value in json.loads(store.info()["settings"].item()).items():
        yield f"run.settings has {name}" + ("" if name in CHOSEN_SETTINGS else f" = {json.dumps(value)}")


def table_facts(store):
    for table, column, type in store.tables().select("table", "column", "type").rows():
        yield f"table {table} has {column} {type}"
    for table in set(store.tables()["table"]):
        for place, column in enumerate(store.sql(f'FROM "{table}" LIMIT 0').columns):
            yield f"table {table} has {column} at position {place}"


def route_facts(url):
    """Routes, their parameters and their JSON fields, from the OpenAPI document."""
    document = httpx.get(f"{url}/api/openapi.json", trust_env=False).json()

    def alternatives(schema):
        if "$ref" in schema:
            return alternatives(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        return [schema, *(inner for option in schema.get("anyOf", ()) for inner in alternatives(option))]

    def value_facts(name, schema):
        yield name
        for option in alternatives(schema):
            yield from (f"{name} may be {choice}" for choice in option.get("enum", ()))
            if option.get("default") not in (None, ""):
                yield f"{name} defaults to {json.dumps(option['default'])}"
            if "items" in option:
                yield from value_facts(name, option["items"])
            for field, inner in option.get("properties", {}).items():
                yield from value_facts(f"{name}.{field}", inner)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                yield from value_facts(f"{route} ?{parameter['name']}", parameter["schema"])
            for part, message in (("body", operation.get("requestBody")), ("reply", operation["responses"]["200"])):
                if message:
                    yield from value_facts(f"{route} {part}", message["content"]["application/json"]["schema"])
