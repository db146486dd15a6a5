"""What was probably meant by a pattern that is written in the manner of another search tool."""

import re
import shlex

_OPERATOR = re.compile(r" +(AND NOT|AND|OR|NOT|NEAR) +")
_BEFORE_CONDITION = {"AND": "AND", "AND NOT": "AND NOT", "NOT": "AND NOT", "OR": "OR"}


def operator_hint(pattern: str) -> str | None:
    """A note on AND, OR, NOT or NEAR. It is given even if there are hits, since `AND` matches the word `and`."""
    first, *rest = _OPERATOR.split(pattern.strip())
    operators, operands = rest[::2], [first, *rest[1::2]]
    if not operators or pattern.isupper() or re.search(r"[\[\]/()]", pattern):
        return None
    opening = f"In {pattern!r}, {operators[0]} is read as a word."
    if set(operators) == {"OR"}:
        return f"{opening} For either one, write {shlex.quote('(' + '|'.join(operands) + ')')}."
    if "NEAR" in operators:
        return f"{opening} For words near each other, write {shlex.quote(' {0,5} '.join(operands))}."
    tests = ["has('" + operand.strip('"').replace("'", "''") + "')" for operand in operands]
    joined = [f"{_BEFORE_CONDITION[operator]} {test}" for operator, test in zip(operators, tests[1:], strict=True)]
    return f'{opening} To choose documents by what they hold, give --where "{" ".join([tests[0], *joined])}".'


def no_hit_hint(pattern: str) -> str | None:
    if "|" in pattern and " " in pattern.strip() and not re.search(r"[(/]", pattern):
        phrases = re.split(r"""\s*\|\s*(?![^\[]*\])""", pattern.strip())
        if phrases[1:] and all(phrases):
            return (
                f"In {pattern!r}, a | joins the two words that touch it, and on its own it is a break. "
                f"For one of these phrases, write {shlex.quote('(' + '|'.join(phrases) + ')')}."
            )
    if re.fullmatch(r"\w+(?:\.[*+]\w*|\?\w+)|\.\*\w+", pattern):
        return f"Outside slashes, * is any characters and ? is one. For a regular expression, write '/{pattern}/'."
    if re.search(r"""/\S*(?:\.|\\W)\S*/|(?:word|lemma) *= *["'][^"']*\.""", pattern):
        return f"In {pattern!r}, an expression must match one whole token, which never ends in a period."
    return None
