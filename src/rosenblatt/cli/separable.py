import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import note, print_json, speaking
from rosenblatt.cli.failures import Failures
from rosenblatt.errors import InputError
from rosenblatt.text import quoted

if TYPE_CHECKING:
    from rosenblatt.cli.findings import Finding
    from rosenblatt.model.dataset import Dataset
    from rosenblatt.model.proving import ExactTable

MOST_CLASSES_IN_PAIRS = 20
Clock = Callable[[], float]  # the seconds that remain


def separable(
    data: options.Data,
    label: options.Label = None,
    features: options.Features = None,
    drop: options.Drop = None,
    classes: Annotated[
        list[str] | None, Option(help="Two classes to compare, as a,b; or one, against the rest.")
    ] = None,
    margin: Annotated[bool, Option("--margin", help="Find the widest margin and its rows.")] = False,
    blame: Annotated[bool, Option("--blame", help="Find a few rows that prevent separation.")] = False,
    kind: Annotated[
        bool, Option("--kind", help="Tell complete, quasi-complete and overlapping apart.")
    ] = False,
    time_limit: Annotated[float, Option(help="Seconds for all the proofs together.")] = 60,
    plot: Annotated[Path | None, Option(help="Draw the proof (.png, .svg or .pdf).")] = None,
    json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Prove whether a line can separate the classes, and if not, say why."""
    from rosenblatt.cli.findings import allow_long_numbers
    from rosenblatt.model.dataset import Dataset, Roles
    from rosenblatt.model.plan import Plan
    from rosenblatt.tables.read import open_table
    from rosenblatt.tables.table import ReadOptions

    options.check_outputs([data], plot=plot)
    if not time_limit >= 0:
        raise InputError(f"--time-limit is a number of seconds from 0 up, not {time_limit}.")
    plan = Plan(label, features or (), drop or ())
    reading = plan.reading(ReadOptions(encoding, delimiter, header, decimal, dates, sheet))
    with speaking() as voice, open_table(data, reading) as file:
        dataset = Dataset.read(file, Roles.of(file, label, plan.features, plan.drop), voice, as_typed=True)
    chosen = _find_classes(dataset, classes or [])
    if plot and not chosen and len(dataset.classes) > 2:
        raise InputError(
            f"--plot draws two classes. Pick them with --classes, from {quoted(dataset.classes)}."
        )

    allow_long_numbers()
    table, findings, left = _prove(dataset, chosen, time_limit)
    for text in table.notes():
        note(text)
    if margin and len(findings) == 1 and findings[0].verdict.separable is False:
        note("There is no margin, since the classes are not separable.")
    with Failures() as failures:
        for name, wanted in (("margin", margin or plot), ("kind", kind), ("blame", blame)):
            for finding in findings if wanted else ():
                with failures.step():
                    _look_further(finding, name, left)
        with failures.step():
            (_print_json if json else _print)(table, findings)
        if plot:
            with failures.step():
                _draw(table, findings[0], Path(data).name, plot)


def _find_classes(dataset: "Dataset", wanted: list[str]) -> list[int]:
    names = [str(name) for name in dataset.classes]
    parts = [part.strip() for one in wanted for part in ([one] if one in names else one.split(","))]
    chosen = set()
    for part in parts:
        alike = [k for k, name in enumerate(names) if _class_key(name) == _class_key(part)]
        if part not in names and len(alike) != 1:
            raise InputError(f"--classes: there is no class {quoted([part])}. There are {quoted(names, 12)}.")
        chosen.add(names.index(part) if part in names else alike[0])
    if len(parts) > 2 or len(chosen) < len(parts):
        raise InputError(f"--classes takes one class or two different ones, not {quoted(parts)}.")
    return sorted(chosen)


def _class_key(name: str) -> str:
    return name.casefold().removeprefix("+")


def _prove(
    dataset: "Dataset", chosen: list[int], seconds: float
) -> tuple["ExactTable", list["Finding"], Clock]:
    import numpy as np

    from rosenblatt.model.proving import ExactTable, doubtful_identifiers, learn_kinds

    kinds = learn_kinds(dataset)
    doubtful = doubtful_identifiers(dataset, kinds)
    if len(doubtful) == len(kinds):  # there is nothing else to go by
        kinds, doubtful = kinds | doubtful, {}
    if len(chosen) == 2:
        dataset.keep(np.flatnonzero(np.isin(dataset.labels, chosen)))
    table = ExactTable.of(dataset, kinds)
    end = time.monotonic() + seconds

    def left() -> float:
        return max(0.0, end - time.monotonic())

    findings = _decide(table, chosen, left)
    if doubtful and any(finding.verdict.separable is False for finding in findings):
        note(
            f"Kept {quoted(doubtful)}, so that no answer rests on a guess. If it is an identifier, --drop it."
        )
        table = ExactTable.of(dataset, kinds | doubtful)
        findings = _decide(table, chosen, left)
    return table, findings, left


def _decide(table: "ExactTable", chosen: list[int], left: Clock) -> list["Finding"]:
    """One finding for two classes. For more, one for each class against the rest, then one for each pair."""
    from rosenblatt.cli.findings import Finding
    from rosenblatt.proof.verdict import Verdict

    classes, names = table.classes, table.dataset.classes
    if lost := [k for k in (chosen if len(chosen) == 2 else range(len(names))) if k not in classes]:
        cause = f"every row of {quoted([names[k] for k in lost])} lacks a number"
        if len(classes) < 2 or set(lost) & set(chosen):
            raise table.dataset.table.origin.error(f"{cause}. Use --drop on the columns with gaps.")
        note(f"A class is left out: {cause}.")
    pairs: list[tuple[int | None, int]] = []
    if len(chosen) == 1 or len(classes) > 2:
        pairs += [(None, k) for k in chosen or classes]
    if len(chosen) != 1 and len(classes) <= MOST_CLASSES_IN_PAIRS:
        pairs += combinations(classes, 2)
    questions = (table.question(*pair) for pair in pairs)
    return [Finding(question, Verdict.of(question.problem, left())) for question in questions]


def _look_further(finding: "Finding", name: str, left: Clock) -> None:
    """Add the margin, the kind or the blame, where there is one and time allows."""
    verdict = finding.verdict
    if verdict.separable is None or (name == "margin" and not verdict.separable):
        return
    verdict.time_limit = left()
    try:
        setattr(finding, name, getattr(verdict, name)())
    except TimeoutError as error:
        note(f"The {name} was not found for {finding.title}. {error}")


def _print_json(table: "ExactTable", findings: list["Finding"]) -> None:
    from rosenblatt.cli.findings import record

    features, classes = table.features, table.classes
    records = [record(finding, features) for finding in findings]
    result: dict[str, Any] = records[0]
    if len(records) > 1:
        against_rest, pairs = records[: len(classes)], records[len(classes) :]
        answers = {one["separable"] for one in against_rest}
        result = {
            "separable": False if False in answers else None if None in answers else True,
            "classes": [str(table.dataset.classes[k]) for k in classes],
            "rows": against_rest[0]["rows"],
            "against_rest": against_rest,
            "pairs": pairs,
        }
    left_out = {"left_out_rows": table.incomplete_lines, "left_out_columns": table.left_out}
    print_json({**result, "features": features, **left_out})


def _print(table: "ExactTable", findings: list["Finding"]) -> None:
    from rosenblatt.cli.findings import print_proof, print_summary

    features, classes, unit = table.features, len(table.classes), table.dataset.table.origin.unit
    if len(findings) == 1:
        print_proof(findings[0], features, unit)
        return
    print("Each class against the rest:")
    print_summary(findings[:classes], features, unit)
    print(
        "Each pair:" if findings[classes:] else f"Pairs are listed for up to {MOST_CLASSES_IN_PAIRS} classes."
    )
    print_summary(findings[classes:], features, unit)
    print("To see a proof, name two classes, or one against the rest, with --classes.")


def _draw(table: "ExactTable", finding: "Finding", title: str, path: Path) -> None:
    from rosenblatt.show.names import Names
    from rosenblatt.show.proof import write_proof

    if finding.verdict.separable is None:
        note(f"There is no proof to draw, so {path} was not written.")
        return
    names = Names(table.features, list(finding.question.sides), title)
    write_proof(finding.verdict, finding.margin, names, finding.question.lines, path)
    note(f"Wrote {path}")
