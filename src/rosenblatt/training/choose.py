"""`model="auto"`: keep the line, unless cross-validation finds another kind of model clearly better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import winners
from rosenblatt.dataset.blocks import Block
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.training.validation import at_most, cross_validate, pooled

# The line comes first. Of the others, the earlier wins a tie.
CANDIDATES: dict[str, tuple[str, dict[str, Any]]] = {
    "line": ("perceptron", {}),
    "kernel": ("kernel", {}),
    "narrow kernel": ("kernel", {"gamma_factor": 4}),
    "network": ("network", {}),
}
# These bound the time: the rows and values on which kinds are compared, and that a nonlinear winner learns.
COMPARED_ROWS, COMPARED_VALUES = 4000, 400_000
FINAL_ROWS, FINAL_VALUES = 20_000, 4_000_000


@dataclass(frozen=True)
class Candidate:
    """One kind of model, and how it did on training rows that it had not learnt from."""

    name: str
    scores: Evaluation
    chosen: bool


def bounded(block: Block, rows: int, values: int, seed: int) -> Block:
    return at_most(block, min(rows, max(500, values * len(block[1]) // max(1, block[0].size))), seed)


def compare(
    fit: Callable[[str, dict[str, Any], Block], Classifier], block: Block, class_weights: Array, seed: int
) -> list[Candidate]:
    """Another kind is chosen if it leads the line by more than the standard error of that lead."""
    block, worth, scores = bounded(block, COMPARED_ROWS, COMPARED_VALUES, seed), {}, {}
    for name, (kind, settings) in CANDIDATES.items():
        found, labels = pooled(cross_validate(partial(fit, kind, settings), block, seed))
        worth[name] = (winners(found) == labels) * class_weights[labels]
        scores[name] = Evaluation.of(labels, winners(found), len(class_weights))
    best = max(worth, key=lambda name: worth[name].sum())
    lead = worth[best] - worth["line"]
    chosen = best if lead.mean() > lead.std() / np.sqrt(len(lead)) else "line"
    return [Candidate(name, scores[name], name == chosen) for name in CANDIDATES]
