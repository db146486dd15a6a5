"""The model that scores candidates: a linear one, plus a small hidden layer for how the features interact."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from termchurn.keyphrases.features import Features
from termchurn.native import F64

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Network:
    """With features x, the strength is `x·direct + tanh(x·hidden + bias)·output`.

    Each feature is first clipped to the range that it was fitted on, so that a book is judged as a long paper is.
    """

    features: list[str]
    least: F64
    most: F64
    direct: F64
    hidden: F64
    bias: F64
    output: F64

    @classmethod
    def read(cls) -> Self:
        """The weights that benchmarks/retrieve/tags.py fitted."""
        fitted = json.loads(WEIGHTS.read_text(encoding="utf-8"))
        return cls(fitted.pop("features"), **{name: np.array(values) for name, values in fitted.items()})

    def strengths(self, features: Features) -> F64:
        inputs = np.array([features[name] for name in self.features], float).T
        inputs.clip(self.least, self.most, out=inputs)
        return inputs @ self.direct + np.tanh(inputs @ self.hidden + self.bias) @ self.output
