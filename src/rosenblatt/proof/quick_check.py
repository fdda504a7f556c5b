"""A quick check of separability, which explains why a training run ended with errors.

Either the classes are not linearly separable, or they are and the perceptron needs longer.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.result import Diagnosis
from rosenblatt.base.text import listing
from rosenblatt.proof.problem import Problem

SECONDS = 1.0
MAX_CELLS, MAX_CLASSES = 300_000, 10
BOTH_SIDES = "one point cannot be on both sides of a line"


def diagnose(X: Matrix | Problem, labels: Array) -> Diagnosis | None:
    """Whether the classes are linearly separable. None if the data is large or a second brings no proof."""
    from rosenblatt.proof.verdict import Verdict  # loads the solvers

    classes, end = np.unique(labels).tolist(), time.monotonic() + SECONDS
    if len(classes) > MAX_CLASSES or (not isinstance(X, Problem) and X.size > MAX_CELLS):
        return None
    problem = X if isinstance(X, Problem) else Problem.of(X, labels == classes[0])

    def decide(below: Array, above: Array) -> Verdict:
        signs = above.astype(np.int8) - below  # Rows of other classes get 0, which leaves them out.
        return Verdict.of(replace(problem, signs=signs), max(0, end - time.monotonic()))

    verdicts = []
    for pair in combinations(classes, 2):
        verdict = decide(labels == pair[0], labels == pair[1])
        verdicts.append(verdict)
        if verdict.witness is not None:
            return Diagnosis(False, {k: sorted(i for i in verdict.witness if labels[i] == k) for k in pair})
    # Pairwise separability does not imply that one linear model fits all the classes. One-vs-rest
    # separability does, under the joint rule too. That rule can succeed without it, so its absence proves
    # nothing.
    if len(classes) > 2:
        verdicts = [decide(labels != k, labels == k) for k in classes]
    return Diagnosis(True) if all(verdict.separable for verdict in verdicts) else None


def average_of(rows: Sequence[object], unit: str = "row") -> str:
    """One side of a witness, in words."""
    if len(rows) == 1:
        return f"{unit} {rows[0]}"
    numbers = f"{rows[0]} and {rows[1]}" if len(rows) == 2 else listing(rows)
    return f"a weighted average of {unit}s {numbers}"


def describe_witness(sides: list[tuple[str, list[int]]], unit: str) -> str:
    """A witness in a sentence, given the rows of each of its two classes."""
    below, above = (f"{average_of(rows, unit)} ({listing([name])})" for name, rows in sides)
    alike = f"{below} and {above} are alike in the features used"
    return f"{alike[0].upper()}{alike[1:]}, and {BOTH_SIDES}."
