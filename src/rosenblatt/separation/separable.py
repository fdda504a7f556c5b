"""`separable`: prove whether lines can separate the classes of a table."""

import time
from contextlib import suppress
from itertools import combinations
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.base.checks import BOOL, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_outputs
from rosenblatt.base.reporter import note, option, separately, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset, sources_of
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.dataset.sampling import sample_rows
from rosenblatt.dataset.schema import learn_schema
from rosenblatt.features.labels import pick_classes
from rosenblatt.proof.verdict import TIME_LIMIT, Verdict
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.separation.causes import find_causes, find_causes_as_factors
from rosenblatt.separation.coefficients import Clock, Coefficients, find_coefficients
from rosenblatt.separation.comparison import Finding
from rosenblatt.separation.findings import Findings
from rosenblatt.separation.gates import gate_columns
from rosenblatt.separation.regression import is_due_to_text
from rosenblatt.separation.report import MAX_CLASSES_IN_PAIRS
from rosenblatt.separation.table import ExactTable
from rosenblatt.show.names import Names
from rosenblatt.show.words import Language, check_language

QUICK_SECONDS = 3.0  # for the kind and the infinite coefficients, when they were not asked for


def separable(
    data: Data,
    label: str | int | None = None,
    *,
    features: Any = None,
    drop: Any = None,
    categorical: Any = None,
    classes: Any = None,
    complete_cases: bool = False,
    margin: bool = False,
    blame: bool = False,
    kind: bool = False,
    time_limit: float = TIME_LIMIT,
    plot: PathLike | None = None,
    lang: Language | None = None,
    **reading: Any,
) -> Findings:
    """Prove whether a line can separate the classes of a table, as `rosenblatt separable` does.

    It also tells whether logistic regression has a finite fit, and if not, which coefficients are infinite.

    Parameters
    ----------
    data, label, features, drop, categorical, **reading
        As for `train`. `data` may also be a gate, such as "and" or "a and not b".
    classes : label or list of two
        Two classes to compare, or one against the rest. By default, all.
    complete_cases : bool
        Leave out every row with a gap. By default, a gap in a category is a level of its own.
    margin, blame : bool
        Also find the widest margin, or a few rows that prevent separation.
    kind : bool
        Give the kind of separation and the infinite coefficients the whole time limit, not a few seconds.
    time_limit : float
        Seconds for all the proofs together, after the file is read.
    plot : path
        Draw the proof for two classes, as .png, .svg or .pdf.
    lang : "en" or "ja"
        The language of that picture. By default, English.

    Returns
    -------
    Findings
        Its attributes are the keys of the command's JSON, and it prints as the command's report.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.separable("iris", classes=["setosa", "virginica"]).separable
    True
    >>> found = rosenblatt.separable({"dose": [0, 0, 1, 1], "cured": [0, 1, 1, 1]})
    >>> found.kind, found.infinite
    ('quasi-complete', {'dose': '+'})
    """
    gate = gate_columns(data)
    sources = [gate] if gate else sources_of(data)
    check_outputs(paths_among(sources), plot=plot)
    check_language("en" if lang is None else lang)
    if not (isinstance(time_limit, Real) and not isinstance(time_limit, bool) and time_limit >= 0):
        raise InputError(f"{option('time_limit')} is a number of seconds from 0 up, not {time_limit!r}.")
    BOOL.check(margin=margin, blame=blame, kind=kind, complete_cases=complete_cases)
    options = ReadOptions.of(reading)
    with open_sources(sources, ColumnChoice.of(label, features, drop, categorical), options) as (file, roles):
        if gate:
            file.origin.name, file.form = quoted([data]), "a gate's truth table"
        dataset = read_dataset(file, roles, options.sizes, as_typed=True)
    names = dataset.classes
    chosen = pick_classes(names, listed(classes))
    if len(chosen) > 2:
        raise InputError(f"{option('classes')} takes one class or two, not {len(chosen)}.")
    if plot and not chosen and len(names) > 2:
        raise InputError(
            f"A picture shows two classes. Pick them with {option('classes')}, from {quoted(names)}."
        )

    table = _exact_table(dataset, chosen, complete_cases, several_files=len(sources) > 1)
    left = _countdown(time_limit)
    each = _decide(table, chosen, left)
    table.report()
    if margin and len(each) == 1 and each[0].verdict.separable is False:
        note("There is no margin, since the classes are not separable.")
    with separately():
        _add_what_is_quick(table, each, _countdown(0 if kind else min(QUICK_SECONDS, left() / 2)))
    for name, wanted in (("margin", margin or plot), ("kind", kind), ("blame", blame)):
        for finding in each if wanted else ():
            with separately():
                _look_further(table, finding, name, left)
    if plot:
        with separately():
            _draw(table, each[0], title_of(sources_of(data)), plot, lang or "en")
    return Findings(table, each, is_gate=bool(gate))


def _countdown(seconds: float) -> Clock:
    end = time.monotonic() + seconds
    return lambda: max(0.0, end - time.monotonic())


def _exact_table(
    dataset: Dataset, chosen: list[int], complete_cases: bool, several_files: bool
) -> ExactTable:
    reader, origin = dataset.label_reader(), dataset.table.origin
    rows = list(dataset.rows("Proving", reader))
    reader.report(origin)
    schema = learn_schema(dataset, sample_rows(dataset))
    if len(chosen) == 2:
        rows = [part.take(wanted) for part in rows if (wanted := np.isin(part.labels, chosen)).any()]
    build = ExactTable.of_complete_cases if complete_cases else ExactTable.of
    return build(rows, schema, origin, several_files)


def _decide(table: ExactTable, chosen: list[int], left: Clock) -> list[Finding]:
    """One finding for two classes. For more, one for each class against the rest, then one for each pair."""
    classes, names = table.classes, table.class_names
    if lost := [k for k in (chosen if len(chosen) == 2 else range(len(names))) if k not in classes]:
        cause = f"every row of {quoted([names[k] for k in lost])} has a gap"
        if len(classes) < 2 or set(lost) & set(chosen):
            raise table.origin.error(f"{cause}. Use {option('drop')} on the columns with gaps.")
        warn(f"A class is left out: {cause}.")
    pairs: list[tuple[int | None, int]] = []
    if len(chosen) == 1 or len(classes) > 2:
        pairs += [(None, k) for k in chosen or classes]
    if len(chosen) != 1 and len(classes) <= MAX_CLASSES_IN_PAIRS:
        pairs += combinations(classes, 2)
    questions = (table.question(*pair) for pair in pairs)
    return [Finding(question, Verdict.of(question.problem, left())) for question in questions]


def _add_what_is_quick(table: ExactTable, each: list[Finding], left: Clock) -> None:
    """Add the kind of separation and, for two classes, its causes and the infinite coefficients."""
    first = each[0]
    if len(each) == 1:
        first.causes = find_causes(table, first.question)
        if not first.verdict.separable:
            first.causes_as_factors = find_causes_as_factors(table, first.question, first.causes)
    for finding in each:
        if finding.verdict.separable:
            finding.kind = "complete"
        elif finding.verdict.separable is False and finding.causes:
            finding.kind = "quasi-complete"
        elif finding.verdict.separable is False and left():
            with suppress(TimeoutError):
                _add_kind(finding, left)
    if len(each) == 1 and first.kind and left() and not is_due_to_text(table, first):
        with suppress(TimeoutError):
            _add_coefficients(table, first, left)


def _add_kind(finding: Finding, left: Clock) -> None:
    finding.verdict.time_limit = left()
    finding.kind = str(finding.verdict.kind())
    finding.verdict.time_limit = left() / 2  # dropping columns would use all the time that it is given
    finding.kind_columns = finding.verdict.kind().columns
    if finding.kind == "overlapping":
        finding.coefficients = Coefficients()


def _add_coefficients(table: ExactTable, finding: Finding, left: Clock) -> None:
    if finding.coefficients is None:
        causes = find_causes(table, finding.question) if finding.causes is None else finding.causes
        finding.coefficients = find_coefficients(table, finding.question, finding.verdict, causes, left)


def _look_further(table: ExactTable, finding: Finding, name: str, left: Clock) -> None:
    """Add the margin, the kind or the blame, where there is one and time allows."""
    verdict = finding.verdict
    if verdict.separable is None or (name == "margin" and not verdict.separable):
        return
    verdict.time_limit = left()
    try:
        if name == "margin":
            finding.margin = verdict.margin()
        elif name == "blame":
            rows = verdict.blame()
            finding.blame, finding.blame_minimal = list(rows), rows.minimal
        else:
            _add_kind(finding, left)
            name = "list of infinite coefficients"
            _add_coefficients(table, finding, left)
    except TimeoutError as error:
        warn(f"The {name} was not found for {finding.title}. {error}")


def _draw(table: ExactTable, finding: Finding, title: str, path: PathLike, lang: Language) -> None:
    from rosenblatt.show.draw.proof import Proof, write_proof  # loads Matplotlib

    verdict, margin, question = finding.verdict, finding.margin, finding.question
    X, labels = verdict.problem.X, (verdict.problem.signs > 0).astype(int)
    if margin:
        proof = Proof(X, labels, margin.rows, (*margin.weights, margin.bias), margin.distance)
    elif verdict.witness:
        proof = Proof(X, labels, list(verdict.witness), shares=list(map(float, verdict.witness.values())))
    elif verdict.weights is not None and verdict.bias is not None:
        proof = Proof(X, labels, plane=(*verdict.weights, verdict.bias))
    else:
        warn(f"There is no proof to draw, so {path} was not written.")
        return
    write_proof(
        proof, Names(table.features, list(question.sides), title, lines=question.lines), Path(path), lang
    )
