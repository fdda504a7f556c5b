"""What `separable` found, and the same as plain values for JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

from rosenblatt.base.text import printable
from rosenblatt.proof.kind import Kind
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.verdict import Verdict
from rosenblatt.workflows.exact import ExactTable, Question

ANSWERS = {True: "separable", False: "not separable", None: "undecided"}


@dataclass
class Finding:
    """The answer for one class against another, or against the rest."""

    question: Question
    verdict: Verdict
    margin: Margin | None = None
    blame: list[int] | None = None
    kind: Kind | None = None

    @property
    def title(self) -> str:
        below, above = (printable(side, 50) for side in self.question.sides)
        return f"{above} against {below}"

    def lines(self, rows: Sequence[int]) -> list[int]:
        """Where these rows of the problem stand in the file."""
        return [int(self.question.lines[i]) for i in rows]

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
            found["mistake_bound"] = margin.mistake_bound
        if self.blame is not None:
            found["blame"] = self.lines(self.blame)
        if kind := self.kind:
            found |= {"kind": str(kind), "kind_columns": [features[j] for j in kind.columns]}
        return found


@dataclass(repr=False)
class Findings:
    """All that `separable` found. The keys of `record`, such as `witness`, are attributes too."""

    table: ExactTable
    each: list[Finding]  # one for two classes; for more, each class against the rest and then each pair

    @cached_property
    def record(self) -> dict[str, Any]:
        """What the command prints as JSON."""
        table, features, classes = self.table, self.table.features, self.table.classes
        found, *others = records = [finding.record(features) for finding in self.each]
        if others:
            answers = {one["separable"] for one in records[: len(classes)]}
            found = {
                "separable": False if False in answers else None if None in answers else True,
                "classes": [table.class_names[k] for k in classes],
                "rows": found["rows"],
                "against_rest": records[: len(classes)],
                "pairs": records[len(classes) :],
            }
        return found | {
            "features": features,
            "left_out_rows": table.incomplete_lines,
            "left_out_columns": table.left_out,
        }

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self.record:
            raise AttributeError(f"These findings have no {key!r}.")
        return self.record[key]

    def __repr__(self) -> str:
        return f"<Findings: {ANSWERS[self.separable]}>"


def exact_numbers(values: Sequence[Fraction]) -> list[int | float]:
    """A plane's numbers as short decimals if each survives a float, or else scaled to whole numbers."""
    if all(abs(value) < 1e15 and Fraction(repr(float(value))) == value for value in values):
        return [int(value) if value.denominator == 1 else float(value) for value in values]
    whole = lcm(*(value.denominator for value in values))
    return [int(value * whole) for value in values]
