"""Keeps the logins and signed queries of URLs, --ignore and the values in --where out of Prefect's records.

A deployment records a stand-in for each. The schedule hands the real values to its runs in their environment.
"""

import json
import os
from collections.abc import Sequence
from typing import Any

from termchurn.errors import UsageError
from termchurn.folder import HIDDEN_PATTERN, shown_condition
from termchurn.inputs.places import public_name

VARIABLE = "TERMCHURN_CONCEALED"


def concealed_inputs(inputs: Sequence[str]) -> list[str]:
    # Two addresses may differ in their queries alone.
    shown = [name if public_name(name) == name else f"{public_name(name)}#{at}" for at, name in enumerate(inputs, 1)]
    return _standing_for(shown, inputs)


def concealed_patterns(patterns: Sequence[str]) -> list[str]:
    return _standing_for([f"{HIDDEN_PATTERN}#{at}" for at in range(1, len(patterns) + 1)], patterns)


def concealed_condition(condition: str) -> str:
    is_shown = shown_condition(condition) == condition
    return condition if is_shown else _standing_for([f"{HIDDEN_PATTERN}#where"], [condition])[0]


def revealed(values: Any) -> Any:
    """A text or a list with the real values in place of its stand-ins. Anything else is given back as it is."""
    if isinstance(values, str):
        return revealed([values])[0]
    if not isinstance(values, list):
        return values
    real = _real_values()
    values = [real.get(value, value) if isinstance(value, str) else value for value in values]
    if any(isinstance(value, str) and value.startswith(HIDDEN_PATTERN) for value in values):
        raise UsageError("Prefect does not record the patterns of --ignore or the values in --where. Give them again.")
    return values


def _standing_for(stand_ins: list[str], values: Sequence[str]) -> list[str]:
    hidden = {shown: value for shown, value in zip(stand_ins, values, strict=True) if shown != value}
    os.environ[VARIABLE] = json.dumps(_real_values() | hidden)
    return stand_ins


def _real_values() -> dict[str, str]:
    return json.loads(os.environ.get(VARIABLE, "{}"))
