"""A question's message as a page shows it: without the SQL that the filters became, and without the command line."""

import re

EMPTY_SLICE = "The slice is empty"

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_REPLACEMENTS = {
    rf"{EMPTY_SLICE}: .*": f"{EMPTY_SLICE}: no document passes all of its filters.",
    rf"Cannot use the expression {_QUOTED}\.(?: \w+ Error:)?": "This cannot be worked out for the documents.",
    rf"The condition {_QUOTED}": "The condition",
    r"--by cannot be": "The documents cannot be divided by",
    r"--by ": "",
    r"See --across-breaks\.": "“Ignore punctuation” finds those.",
    r",? or (?:give |leave out )?--[\w-]+[^.]*": "",
}
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`-])")
_COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|`termchurn ")
# A flag of `termchurn run` stays, since no page can do what it does.
_NEW_RUN = re.compile(r"termchurn run\b|[Rr]un termchurn|\b[Aa] (?:new )?run\b")


def on_page(message: str) -> str:
    """Any further lines point at a place in a pattern or a query, and stay as they are."""
    line, newline, pointer = message.partition("\n")
    for found, replacement in _REPLACEMENTS.items():
        line = re.sub(found, replacement, line)
    cause, *advice = _SENTENCE_END.split(line)
    kept = [sentence for sentence in advice if _NEW_RUN.search(sentence) or not _COMMAND_LINE.search(sentence)]
    return " ".join([cause, *kept]) + newline + pointer
