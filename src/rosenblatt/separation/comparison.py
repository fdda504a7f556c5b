"""What was found for two classes, and the same as plain values for JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import printable
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.verdict import Verdict
from rosenblatt.separation.causes import Cause
from rosenblatt.separation.coefficients import Coefficients
from rosenblatt.separation.table import Question

ANSWERS = {True: "separable", False: "not separable", None: "undecided"}


@dataclass
class Finding:
    """The answer for one class against another, or against the rest."""

    question: Question
    verdict: Verdict
    margin: Margin | None = None
    blame: list[int] | None = None
    blame_minimal: bool = True  # False if the time ran out while rows were still being put back
    kind: str | None = None  # None until it is proved
    kind_columns: list[int] | None = None  # one set of features that is enough to separate
    coefficients: Coefficients | None = None
    causes: list[Cause] | None = None  # None if they were not looked for
    causes_as_factors: list[Cause] = field(default_factory=list)

    @property
    def title(self) -> str:
        below, above = (printable(side, 50) for side in self.question.sides)
        return f"{above} against {below}"

    def lines(self, rows: Sequence[int] | Array) -> list[int]:
        """Where these rows of the problem stand in the file."""
        return list(self.question.lines[np.asarray(rows, dtype=np.intp)].tolist())

    def record(self, features: list[str]) -> dict[str, Any]:
        verdict = self.verdict
        found: dict[str, Any] = {"separable": verdict.separable}
        if verdict.weights is not None and verdict.bias is not None:
            *weights, bias = exact_numbers([*verdict.weights, verdict.bias])
            found |= {"weights": weights, "bias": bias}
        if verdict.witness is not None:
            # Python prints an int of more than 4,300 digits only by way of Decimal.
            found["witness"] = {
                str(self.question.lines[i]): f"{Decimal(share.numerator)}/{Decimal(share.denominator)}"
                for i, share in sorted(verdict.witness.items())
            }
        found |= {
            "classes": list(self.question.sides),
            "rows": len(self.question.lines),
            "expected": verdict.expected,
        }
        if margin := self.margin:
            found |= {"margin": margin.distance, "margin_rows": self.lines(margin.rows)}
            found |= {"mistake_bound": margin.mistake_bound, "radius": margin.radius, "gamma": margin.gamma}
        if self.blame is not None:
            found |= {"blame": self.lines(self.blame), "blame_minimal": self.blame_minimal}
        return found | self._separation_record(features)

    def _separation_record(self, features: list[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.kind:
            found["kind"] = self.kind
        if self.kind_columns is not None:
            found["kind_columns"] = [features[j] for j in self.kind_columns]
        if coefficients := self.coefficients:
            found |= {
                "infinite": coefficients.infinite,
                "references": coefficients.references,
                "aliased": coefficients.aliased,
                "separated_rows": self.lines(coefficients.separated),
            }
        if self.causes is not None:
            found["causes"] = list(map(self._cause_record, self.causes))
            found["causes_as_factors"] = list(map(self._cause_record, self.causes_as_factors))
        return found

    def _cause_record(self, cause: Cause) -> dict[str, Any]:
        return {
            "column": cause.column,
            "condition": cause.condition,
            "class": self.question.sides[cause.side],
            "rows": self.lines(cause.rows),
        }


def exact_numbers(values: Sequence[Fraction]) -> list[int | float]:
    """A plane's numbers as short decimals if each survives a float, or else scaled to whole numbers."""
    if all(abs(value) < 1e15 and Fraction(repr(float(value))) == value for value in values):
        return [int(value) if value.denominator == 1 else float(value) for value in values]
    whole = lcm(*(value.denominator for value in values))
    return [int(value * whole) for value in values]
