"""Model selection: `model="auto"` keeps the linear model unless another gives better probabilities."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Block
from rosenblatt.base.linear import winners
from rosenblatt.base.reporter import note
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.engine.calibration import calibrate
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.metrics import Evaluation
from rosenblatt.training.fitting import Fitter
from rosenblatt.training.options import AUTO
from rosenblatt.training.validation import at_most, out_of_fold

# The linear model comes first. Of the others, the earlier wins a tie.
CANDIDATES: dict[str, tuple[str, dict[str, Any]]] = {
    "line": ("perceptron", {}),
    "exponential kernel": ("kernel", {"kernel": "exponential"}),
    "narrow kernel": ("kernel", {"gamma_factor": 4}),
    "network": ("network", {}),
}
# These bound the time: the rows and values on which kinds are compared, and that a nonlinear winner learns.
COMPARED_ROWS, COMPARED_VALUES = 4000, 400_000
FINAL_ROWS, FINAL_VALUES = 20_000, 4_000_000
LEAD_IN_STANDARD_ERRORS = 0.5


@dataclass(frozen=True)
class Candidate:
    """One kind of model, and how it did on training rows that it had not learnt from."""

    name: str
    scores: Evaluation
    chosen: bool


def select_model(fitter: Fitter, rows: EncodedRows) -> tuple[Fitter, EncodedRows, list[Candidate]]:
    """The fitter for the kind that is asked for or found best, the rows for it, and any comparison."""
    options = fitter.options
    if options.model != AUTO:
        return replace(fitter, kind=options.model, settings=options.settings), rows, []
    fitters = {name: replace(fitter, kind=kind, settings=own) for name, (kind, own) in CANDIDATES.items()}
    sample = rows.sample(options.seed)
    comparison = _compare(fitters, _bounded(sample, COMPARED_ROWS, COMPARED_VALUES, options.seed))
    best = next(fitters[one.name] for one in comparison if one.chosen)
    fewer = _bounded(sample, FINAL_ROWS, FINAL_VALUES, options.seed)
    if KINDS[best.kind].linear or fewer is sample:
        return best, rows, comparison
    note(f"To bound the time, the {best.kind} learns from {len(fewer.labels):,} of the {len(rows):,} rows.")
    return best, EncodedRows.of(fewer), comparison


def _bounded(block: Block, rows: int, values: int, seed: int) -> Block:
    X, labels = block.X, block.labels
    return at_most(block, min(rows, max(500, values * len(labels) // max(1, X.size))), seed)


def _compare(fitters: dict[str, Fitter], block: Block) -> list[Candidate]:
    """Compare by the Brier score, which is far less noisy than a count of right answers.

    The linear model can be read, exported and trained further, so another needs a lead to replace it.
    """
    losses, evaluations = {}, {}
    for name, fitter in fitters.items():
        scores, labels, weights = out_of_fold(fitter.cross_validate(block))
        calibration = calibrate(scores, labels, fitter.class_weights, row_weights=weights)
        losses[name] = _brier_scores(calibration.probabilities(scores), labels) * weights
        given = None if block.weights is None else weights
        evaluations[name] = Evaluation.of(labels, winners(scores), fitter.classes, given)
    best = min(losses, key=lambda name: losses[name].sum())
    lead = losses["line"] - losses[best]
    chosen = best if lead.mean() > LEAD_IN_STANDARD_ERRORS * lead.std() / np.sqrt(len(lead)) else "line"
    return [Candidate(name, evaluations[name], name == chosen) for name in fitters]


def _brier_scores(probabilities: Array, labels: Array) -> Array:
    """For each row, the squared distance from its probabilities to certainty of its own class."""
    is_own = labels[:, None] == np.arange(probabilities.shape[1])
    return np.asarray(np.square(probabilities - is_own).sum(axis=1))
