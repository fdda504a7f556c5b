"""The infinite coefficients of a table's logistic regression, by name.

Which coefficients are infinite depends on how categories are coded. If a category's reference level is itself
separated, every other level's coefficient is infinite. So this module chooses the reference levels too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.proof.verdict import Verdict
from rosenblatt.separation.causes import Cause, level_counts
from rosenblatt.separation.table import ExactTable, Question

BIAS = "(bias)"
Countdown = Callable[[], float]  # gives the seconds that remain


@dataclass(frozen=True)
class Coefficients:
    """What separation does to the coefficients. The defaults describe classes that overlap."""

    infinite: dict[str, str] = field(default_factory=dict)  # "+", "-" or "either"
    references: dict[str, str] = field(default_factory=dict)  # the level that each category is measured from
    aliased: list[str] = field(default_factory=list)  # combinations of other features, which are held at 0
    separated: list[int] = field(default_factory=list)  # the question's rows that are predicted perfectly


def find_coefficients(
    table: ExactTable, question: Question, verdict: Verdict, causes: list[Cause], time_left: Countdown
) -> Coefficients:
    """Choose the reference levels and name the infinite coefficients. May raise TimeoutError."""
    features, cause_features = table.features, {cause.feature for cause in causes}
    references = _references(table, question, np.zeros(len(question.rows), bool))
    while True:
        # Of collinear features, the last in the order is fixed at 0. So reference levels go last, and known
        # causes go first.
        reference_features = set(references.values())
        order = sorted(range(len(features)), key=lambda j: (j in reference_features, j not in cause_features))
        verdict.time_limit = time_left()
        found = verdict.infinite(order)
        # The separated rows do not depend on the order, so the loop ends by its second pass.
        better = _references(table, question, np.isin(np.arange(len(question.rows)), found.separated))
        if better == references:
            break
        references = better
    starts = {name: start for name, _, start in table.columns()}
    is_used = question.problem.sizes > 0
    return Coefficients(
        {BIAS if j < 0 else features[j]: sign for j, sign in sorted(found.directions.items())},
        {name: table.blocks[name].levels[j - starts[name]] for name, j in references.items()},
        [features[j] for j in sorted(found.aliased) if j not in reference_features and is_used[j]],
        found.separated,
    )


def _references(table: ExactTable, question: Question, separated: Array) -> dict[str, int]:
    """The feature of each category's reference level.

    In order of priority, that level has rows that are not separated, has both classes, is the commonest, and
    comes first.
    """
    references = {}
    for name, block, start in table.columns():
        if block.kind == "category":
            below, above = level_counts(block, question)
            overlapping = block.floats[question.rows[~separated]].sum(axis=0) > 0
            mixed = (below > 0) & (above > 0)
            worst_first = np.lexsort((-np.arange(len(mixed)), below + above, mixed, overlapping))
            references[name] = start + int(worst_first[-1])
    return references
