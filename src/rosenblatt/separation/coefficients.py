"""The infinite coefficients of a table's logistic regression, by name.

Which coefficients are infinite depends on how the model is written. Measured from a reference level that is
itself separated, every other level would be infinite, so the references are chosen here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.proof.verdict import Verdict
from rosenblatt.separation.causes import Cause, level_counts
from rosenblatt.separation.table import ExactTable, Question

BIAS = "(bias)"
Clock = Callable[[], float]  # the seconds that remain


@dataclass(frozen=True)
class Coefficients:
    """By default, those of classes that overlap."""

    infinite: dict[str, str] = field(default_factory=dict)  # "+", "-" or "either"
    references: dict[str, str] = field(default_factory=dict)  # the level that each category is measured from
    aliased: list[str] = field(default_factory=list)  # combinations of other features, which are held at 0
    separated: list[int] = field(default_factory=list)  # the question's rows that are predicted perfectly


def find_coefficients(
    table: ExactTable, question: Question, verdict: Verdict, causes: list[Cause], left: Clock
) -> Coefficients:
    """Raises TimeoutError when no time is left."""
    features, guilty = table.features, {cause.feature for cause in causes}
    references = _references(table, question, np.zeros(len(question.rows), bool))
    while True:
        # Of collinear features the last is held at 0. That must be a reference, and never a known cause.
        last = set(references.values())
        order = sorted(range(len(features)), key=lambda j: (j in last, j not in guilty))
        verdict.time_limit = left()
        found = verdict.infinite(order)
        # The separated rows are the same for any order, so this settles the second time.
        better = _references(table, question, np.isin(np.arange(len(question.rows)), found.separated))
        if better == references:
            break
        references = better
    starts, sizes = {name: start for name, _, start in table.columns()}, question.problem.sizes
    return Coefficients(
        {BIAS if j < 0 else features[j]: sign for j, sign in sorted(found.directions.items())},
        {name: table.blocks[name].levels[j - starts[name]] for name, j in references.items()},
        [features[j] for j in sorted(found.aliased) if j not in last and sizes[j]],
        found.separated,
    )


def _references(table: ExactTable, question: Question, separated: Array) -> dict[str, int]:
    """For each category, the feature of its commonest level that has both classes and is not separated."""
    references = {}
    for name, block, start in table.columns():
        if block.kind == "category":
            below, above = level_counts(block, question)
            overlapping = block.floats[question.rows[~separated]].sum(axis=0) > 0
            mixed = (below > 0) & (above > 0)
            worst_first = np.lexsort((-np.arange(len(mixed)), below + above, mixed, overlapping))
            references[name] = start + int(worst_first[-1])
    return references
