"""`Findings`: the answer of `separable`, as values, as text and in a notebook."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rosenblatt.separation.comparison import ANSWERS, Finding
from rosenblatt.separation.render import as_html, as_text
from rosenblatt.separation.report import report
from rosenblatt.separation.table import ExactTable


@dataclass(repr=False)
class Findings:
    """All that `separable` found. It prints as the command's report.

    The keys of `record`, such as `kind`, `infinite` and `witness`, are attributes too.
    """

    table: ExactTable
    each: list[Finding]  # one for two classes; for more, each class against the rest and then each pair
    is_gate: bool = False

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
            raise AttributeError(f"These findings have no {key!r}. Print them to see what was found.")
        return self.record[key]

    def __repr__(self) -> str:
        kind = f", {self.kind}" if "kind" in self.record else ""
        return f"<Findings: {ANSWERS[self.separable]}{kind}>"

    def __str__(self) -> str:
        return as_text(report(self.table, self.each, self.is_gate))

    def _repr_html_(self) -> str:
        return as_html(report(self.table, self.each, self.is_gate))
