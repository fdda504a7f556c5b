"""`separable`: prove whether lines can separate the classes of a table."""

import time
from collections.abc import Callable
from itertools import combinations
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.base.checks import BOOL, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.outputs import check_outputs
from rosenblatt.base.report import note, option, separately, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.dataset.sampling import sample_rows
from rosenblatt.dataset.schema import learn_schema
from rosenblatt.features.labels import pick_classes
from rosenblatt.proof.verdict import TIME_LIMIT, Verdict
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.show.names import Names
from rosenblatt.show.proof import Proof
from rosenblatt.show.words import Language, check_language
from rosenblatt.workflows.exact import ExactTable
from rosenblatt.workflows.findings import Finding, Findings

MAX_CLASSES_IN_PAIRS = 20
Clock = Callable[[], float]  # the seconds that remain


def separable(
    data: Data,
    label: str | int | None = None,
    *,
    features: Any = None,
    drop: Any = None,
    categorical: Any = None,
    classes: Any = None,
    margin: bool = False,
    blame: bool = False,
    kind: bool = False,
    time_limit: float = TIME_LIMIT,
    plot: PathLike | None = None,
    lang: Language | None = None,
    **reading: Any,
) -> Findings:
    """Prove whether a line can separate the classes of a table, as `rosenblatt separable` does.

    Parameters
    ----------
    data, label, features, drop, categorical, **reading
        As for `train`.
    classes : label or list of two
        Two classes to compare, or one against the rest. By default, all.
    margin, blame, kind : bool
        Also find the widest margin, a few rows that prevent separation, or the kind of separation.
    time_limit : float
        Seconds for all the proofs together, after the file is read.
    plot : path
        Draw the proof for two classes, as .png, .svg or .pdf.
    lang : "en" or "ja"
        The language of that picture. By default, English.

    Returns
    -------
    Findings
        Its attributes are the keys of the command's JSON.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.separable("iris", classes=["setosa", "virginica"]).separable
    True
    """
    check_outputs(paths_among([data]), plot=plot)
    check_language("en" if lang is None else lang)
    if not (isinstance(time_limit, Real) and not isinstance(time_limit, bool) and time_limit >= 0):
        raise InputError(f"{option('time_limit')} is a number of seconds from 0 up, not {time_limit!r}.")
    BOOL.check(margin=margin, blame=blame, kind=kind)
    options = ReadOptions.of(reading)
    with open_sources([data], ColumnChoice.of(label, features, drop, categorical), options) as (file, roles):
        dataset = read_dataset(file, roles, options.sizes, as_typed=True)
    names = dataset.classes
    chosen = pick_classes(names, listed(classes))
    if len(chosen) > 2:
        raise InputError(f"{option('classes')} takes one class or two, not {len(chosen)}.")
    if plot and not chosen and len(names) > 2:
        raise InputError(
            f"A picture shows two classes. Pick them with {option('classes')}, from {quoted(names)}."
        )

    table, each, left = _prove(dataset, chosen, time_limit)
    table.report()
    if margin and len(each) == 1 and each[0].verdict.separable is False:
        note("There is no margin, since the classes are not separable.")
    for name, wanted in (("margin", margin or plot), ("kind", kind), ("blame", blame)):
        for finding in each if wanted else ():
            with separately():
                _look_further(finding, name, left)
    if plot:
        with separately():
            _draw(table, each[0], title_of([data]), plot, lang or "en")
    return Findings(table, each)


def _prove(dataset: Dataset, chosen: list[int], seconds: float) -> tuple[ExactTable, list[Finding], Clock]:
    reader = dataset.label_reader()
    rows = list(dataset.rows("Proving", reader))
    reader.report(dataset.table.origin)
    schema = learn_schema(dataset, sample_rows(dataset))
    if len(chosen) == 2:
        rows = [part.take(wanted) for part in rows if (wanted := np.isin(part.labels, chosen)).any()]
    table = ExactTable.of(rows, schema, dataset.table.origin)
    end = time.monotonic() + seconds

    def left() -> float:
        return max(0.0, end - time.monotonic())

    return table, _decide(table, chosen, left), left


def _decide(table: ExactTable, chosen: list[int], left: Clock) -> list[Finding]:
    """One finding for two classes. For more, one for each class against the rest, then one for each pair."""
    classes, names = table.classes, table.class_names
    if lost := [k for k in (chosen if len(chosen) == 2 else range(len(names))) if k not in classes]:
        cause = f"every row of {quoted([names[k] for k in lost])} lacks a number"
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


def _look_further(finding: Finding, name: str, left: Clock) -> None:
    """Add the margin, the kind or the blame, where there is one and time allows."""
    verdict = finding.verdict
    if verdict.separable is None or (name == "margin" and not verdict.separable):
        return
    verdict.time_limit = left()
    try:
        setattr(finding, name, getattr(verdict, name)())
    except TimeoutError as error:
        warn(f"The {name} was not found for {finding.title}. {error}")


def _draw(table: ExactTable, finding: Finding, title: str, path: PathLike, lang: Language) -> None:
    from rosenblatt.show.draw.proof import write_proof  # loads Matplotlib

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
