"""`Findings`: the result of `separable`, as values for JSON, as text and in a notebook."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from rosenblatt.separation.causes import Cause
from rosenblatt.separation.comparison import Comparison
from rosenblatt.separation.render import as_html, as_text
from rosenblatt.separation.report import ANSWERS, report, without_columns
from rosenblatt.separation.table import ExactTable


@dataclass(repr=False)
class Findings:
    """All that `separable` found. It prints as the command's report.

    The keys of `record`, such as `kind`, `infinite` and `witness`, are attributes too.
    """

    table: ExactTable
    # Two classes have one comparison. With more, each class is compared with the rest, and then each pair.
    comparisons: list[Comparison]
    is_gate: bool = False

    @cached_property
    def record(self) -> dict[str, Any]:
        """What the command prints as JSON."""
        table, features = self.table, self.table.features
        records = [_proof_record(each) | _separation_record(each, features) for each in self.comparisons]
        record = records[0] if len(records) == 1 else _multiclass_record(table, records)
        return record | {
            "features": features,
            "left_out_rows": table.incomplete_lines,
            "left_out_columns": table.left_out,
        }

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self.record:
            raise AttributeError(f"These findings have no {key!r}. Print them to see what was found.")
        return self.record[key]

    def __repr__(self) -> str:
        kind = f", {self.kind}" if "kind" in self.record else ""
        return f"<Findings: {ANSWERS[self.separable]}{kind}{without_columns(self.table)}>"

    def __str__(self) -> str:
        return as_text(report(self.table, self.comparisons, self.is_gate))

    def _repr_html_(self) -> str:
        return as_html(report(self.table, self.comparisons, self.is_gate))


def _multiclass_record(table: ExactTable, records: list[dict[str, Any]]) -> dict[str, Any]:
    """Several classes count as separable if each is separable from the rest."""
    classes = table.classes
    against_rest, pairs = records[: len(classes)], records[len(classes) :]
    answers = {record["separable"] for record in against_rest}
    undecided = None in answers and False not in answers
    return {
        "separable": None if undecided else all(answers),
        "classes": [table.class_names[k] for k in classes],
        "rows": records[0]["rows"],
        "against_rest": against_rest,
        "pairs": pairs,
    }


def _proof_record(comparison: Comparison) -> dict[str, Any]:
    """The verdict and its proof, with the margin and the blame if they were found."""
    question, verdict = comparison.question, comparison.verdict
    record: dict[str, Any] = {"separable": verdict.separable}
    if plane := comparison.printable_plane():
        record |= {"weights": plane[:-1], "bias": plane[-1]}
    if verdict.witness is not None:
        # Python refuses to print an int of more than 4,300 digits, but it prints such a Decimal.
        record["witness"] = {
            str(question.lines[i]): f"{Decimal(share.numerator)}/{Decimal(share.denominator)}"
            for i, share in sorted(verdict.witness.items())
        }
    record |= {"classes": list(question.sides), "rows": question.size, "expected": comparison.is_expected}
    if margin := comparison.margin:
        record |= {"margin": margin.distance, "margin_rows": comparison.lines(margin.rows)}
        record |= {"mistake_bound": margin.mistake_bound, "radius": margin.radius, "gamma": margin.gamma}
    if comparison.blame is not None:
        record |= {"blame": comparison.lines(comparison.blame), "blame_minimal": comparison.blame_minimal}
    return record


def _separation_record(comparison: Comparison, features: list[str]) -> dict[str, Any]:
    """What is known about logistic regression: the kind of separation, the coefficients and the causes."""
    record: dict[str, Any] = {}
    if comparison.kind:
        record["kind"] = comparison.kind
    if comparison.kind_columns is not None:
        record["kind_columns"] = [features[j] for j in comparison.kind_columns]
    if coefficients := comparison.coefficients:
        record |= {
            "infinite": coefficients.infinite,
            "references": coefficients.references,
            "aliased": coefficients.aliased,
            "separated_rows": comparison.lines(coefficients.separated),
        }
    if comparison.causes is not None:
        record["causes"] = _cause_records(comparison, comparison.causes)
        record["causes_as_factors"] = _cause_records(comparison, comparison.causes_as_factors)
    return record


def _cause_records(comparison: Comparison, causes: list[Cause]) -> list[dict[str, Any]]:
    return [
        {
            "column": cause.column,
            "condition": cause.condition,
            "class": comparison.question.sides[cause.side],
            "rows": comparison.lines(cause.rows),
        }
        for cause in causes
    ]
