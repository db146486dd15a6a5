"""Keeps the logins and signed queries of URLs out of Prefect's records.

A deployment records a stand-in for such a URL. The schedule hands the real one to its runs in their environment.
"""

import json
import os
from typing import Any

from termchurn.inputs.places import public_name

VARIABLE = "TERMCHURN_SECRET_ADDRESSES"


def concealed(inputs: list[str]) -> list[str]:
    # Two addresses may differ in their queries alone.
    shown = [name if public_name(name) == name else f"{public_name(name)}#{at}" for at, name in enumerate(inputs, 1)]
    os.environ[VARIABLE] = json.dumps({each: name for each, name in zip(shown, inputs, strict=True) if each != name})
    return shown


def revealed(inputs: Any) -> Any:
    real = json.loads(os.environ.get(VARIABLE, "{}"))
    return [real.get(name, name) for name in inputs] if real and isinstance(inputs, list) else inputs
