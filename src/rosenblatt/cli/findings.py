"""Printing what `separable` found, in words or as JSON."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

from rosenblatt.cli.console import print_table
from rosenblatt.model.diagnosis import why_not
from rosenblatt.model.proving import Question
from rosenblatt.proof.kind import Kind
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.verdict import Verdict
from rosenblatt.text import count, listing, number, printable, quoted

MOST_PRINTED, LONGEST_PRINTED = 40, 40
ANSWERS = {True: "separable", False: "not separable", None: "undecided"}
KINDS = {
    "complete": "Complete separation: logistic regression has no finite fit.",
    "quasi-complete": "Quasi-complete separation: a plane has no row on its wrong side, though some lie on "
    "it, so logistic regression has no finite fit.",
    "overlapping": "The classes overlap, so logistic regression has a finite fit.",
}


@dataclass
class Finding:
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
        return [int(self.question.lines[i]) for i in rows]


def allow_long_numbers() -> None:
    """An exact proof can have more digits than Python prints by default."""
    sys.set_int_max_str_digits(0)


def exact_numbers(values: Sequence[Fraction]) -> list[int | float]:
    """A plane's numbers as short decimals if each survives a float, or else scaled to whole numbers."""
    if all(abs(value) < 1e15 and Fraction(repr(float(value))) == value for value in values):
        return [int(value) if value.denominator == 1 else float(value) for value in values]
    whole = lcm(*(value.denominator for value in values))
    return [int(value * whole) for value in values]


def record(finding: Finding, features: list[str]) -> dict[str, Any]:
    verdict = finding.verdict
    found: dict[str, Any] = {"separable": verdict.separable}
    if verdict.weights is not None and verdict.bias is not None:
        *weights, bias = exact_numbers([*verdict.weights, verdict.bias])
        found |= {"weights": weights, "bias": bias}
    if verdict.witness is not None:
        found["witness"] = {
            str(finding.question.lines[i]): f"{share.numerator}/{share.denominator}"
            for i, share in sorted(verdict.witness.items())
        }
    found |= {"classes": finding.question.sides, "rows": len(finding.question.lines)}
    found["expected"] = verdict.expected
    if margin := finding.margin:
        found |= {"margin": margin.distance, "margin_rows": finding.lines(margin.rows)}
        found["mistake_bound"] = margin.mistake_bound
    if finding.blame is not None:
        found["blame"] = finding.lines(finding.blame)
    if kind := finding.kind:
        found |= {"kind": str(kind), "kind_columns": [features[j] for j in kind.columns]}
    return found


def print_proof(finding: Finding, features: list[str], unit: str) -> None:
    question, verdict = finding.question, finding.verdict
    below, above = (printable(side, 50) for side in question.sides)
    size = f"{count(len(question.lines), 'row')}, {count(len(features), 'feature')}"
    print(f"{ANSWERS[verdict.separable].capitalize()}: {finding.title} ({size}).")
    if verdict.weights is not None and verdict.bias is not None:
        print(f"This plane scores above 0 on every row of {above}, and below 0 on every row of {below}:")
        *weights, bias = exact_numbers([*verdict.weights, verdict.bias])
        terms = [[name, str(weight)] for name, weight in zip(features, weights, strict=True) if weight]
        _print_exact(["feature", "weight"], [*terms, ["(bias)", str(bias)]])
    elif verdict.witness is not None:
        print(why_not(question, verdict, unit))
        shares = [
            [str(question.lines[i]), question.sides[int(question.problem.signs[i] > 0)], str(share)]
            for i, share in sorted(verdict.witness.items(), key=lambda item: question.problem.signs[item[0]])
        ]
        if not _print_exact([unit, "class", "share"], shares) and len(shares) <= MOST_PRINTED:
            rounded = [[line, side, number(float(Fraction(share)))] for line, side, share in shares]
            print_table([[unit, "class", "share, rounded"], *rounded], left=2)
    else:
        print("There was no proof either way in the time allowed. Give a longer --time-limit.")
    for sentence in remarks(finding, features, unit):
        print(sentence)


def _print_exact(header: list[str], rows: list[list[str]]) -> bool:
    """Returns whether the table was short enough to print. A part of a proof would prove nothing."""
    if len(rows) > MOST_PRINTED or max(len(row[-1]) for row in rows) > LONGEST_PRINTED:
        print(f"  The {len(rows):,} exact {header[-1]}s are too long to print here. --json gives them.")
        return False
    print_table([header, *rows], left=len(header) - 1)
    return True


def print_summary(findings: list[Finding], features: list[str], unit: str) -> None:
    for finding in findings:
        print(f"  {finding.title}: {ANSWERS[finding.verdict.separable]}")
        for sentence in remarks(finding, features, unit):
            print(f"    {sentence}")


def remarks(finding: Finding, features: list[str], unit: str) -> list[str]:
    def named(rows: list[int]) -> str:
        return f"{unit}{'s' * (len(rows) > 1)} {listing(finding.lines(rows), MOST_PRINTED)}"

    said = []
    if finding.verdict.separable and finding.verdict.expected:
        said.append(
            "This is expected: with so few rows for so many features, almost any labels are separable "
            "(Cover's theorem). It says little about new rows."
        )
    if margin := finding.margin:
        said.append(f"The widest margin is {margin.distance:.6g}, and it rests on {named(margin.rows)}.")
        bound = margin.mistake_bound
        updates = f"{bound:,}" if bound < 1e16 else f"10^{number(len(str(bound)))}"
        said.append(f"From zero weights, a perceptron needs at most {updates} updates on these numbers.")
    if finding.blame:
        said.append(f"Without {named(finding.blame)}, the rest is separable. None could be put back.")
    elif finding.blame is not None:
        said.append("No row is to blame.")
    if kind := finding.kind:
        columns = f" Columns involved: {quoted([features[j] for j in kind.columns], 12)}."
        said.append(KINDS[kind] + (columns if kind.columns else ""))
    return said
