"""Fits the tagger's network, for tags.py.

A document's candidates compete in a softmax, and the loss is the cross entropy of its gold keyphrases. So only the
order within a document is learnt, and not how many keyphrases each set's labellers liked to give.
"""

import json
from dataclasses import asdict, dataclass

import numpy as np
from scipy.optimize import minimize

from termchurn.keyphrases.network import WEIGHTS, Network

HIDDEN_UNITS = 16
# The L2 penalty on the weights of standardised features.
PENALTY = 0.01
ITERATIONS = 100


@dataclass(frozen=True)
class Examples:
    """A row for each candidate of a set. `worth` is how much each counts."""

    features: list
    inputs: np.ndarray
    documents: np.ndarray
    is_gold: np.ndarray
    worth: np.ndarray

    def sampled(self, misses):
        """All the keyphrases, and about so many other candidates, which count for those left out."""
        rate = min(1, misses / np.count_nonzero(~self.is_gold))
        is_kept = self.is_gold | (np.random.default_rng(0).random(len(self.inputs)) < rate)
        return self._only(is_kept, np.where(self.is_gold, self.worth, self.worth / rate))

    def half(self, is_odd):
        return self._only(self.documents % 2 == is_odd, self.worth)

    def _only(self, is_kept, worth):
        return Examples(self.features, *(rows[is_kept] for rows in (self.inputs, self.documents, self.is_gold, worth)))


def fit(weighted_sets):
    """From pairs of `Examples` and their set's weight."""
    sets, weights = zip(*weighted_sets, strict=True)
    raw, is_gold = np.concatenate([each.inputs for each in sets]), np.concatenate([each.is_gold for each in sets])
    worth = np.concatenate([each.worth * weight / (each.worth @ each.is_gold) for each, weight in weighted_sets])
    worth /= sum(weights)
    documents = np.concatenate([each.documents * len(sets) + number for number, each in enumerate(sets)])
    gold = worth * is_gold
    gold_of_document = np.bincount(documents, gold)[documents]
    mean, scale = raw.mean(axis=0, dtype=float), raw.std(axis=0, dtype=float)
    inputs, width = ((raw - mean) / scale).astype(np.float32), raw.shape[1]

    def unpacked(vector):
        direct, bias, output, hidden = np.split(vector, np.cumsum([width, HIDDEN_UNITS, HIDDEN_UNITS]))
        return direct, bias, output, hidden.reshape(width, HIDDEN_UNITS)

    def loss_and_gradient(vector):
        direct, bias, output, hidden = unpacked(vector.astype(np.float32))
        units = np.tanh(inputs @ hidden + bias)
        strengths = (inputs @ direct + units @ output).astype(float)
        shares = np.exp(strengths)
        shares /= np.bincount(documents, worth * shares)[documents]
        by_strength = (worth * shares * gold_of_document - gold).astype(np.float32)
        by_unit = by_strength[:, None] * output * (1 - units**2)
        gradient = [by_strength @ inputs, by_unit.sum(axis=0), by_strength @ units, (inputs.T @ by_unit).ravel()]
        return PENALTY * vector @ vector / 2 - gold @ np.log(shares), PENALTY * vector + np.concatenate(gradient)

    start = np.random.default_rng(0).normal(0, 0.1, width + (width + 2) * HIDDEN_UNITS)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    direct, bias, output, hidden = unpacked(best.x)
    # The network takes the features as they are, so their standardisation goes into its weights.
    direct, hidden = direct / scale, hidden / scale[:, None]
    return Network(sets[0].features, raw.min(axis=0), raw.max(axis=0), direct, hidden, bias - mean @ hidden, output)


def write_weights(network):
    fitted = asdict(network)
    lines = [f'"features": {json.dumps(fitted.pop("features"))}']
    lines += [f'"{name}": {values.astype(float).round(4).tolist()}' for name, values in fitted.items()]
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
