"""`separable`: prove whether lines can separate the classes of a table."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import BOOL, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_outputs
from rosenblatt.base.reporter import note, option, separately, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.dataset.row_roles import row_weights
from rosenblatt.dataset.sampling import infer_schema, sample_rows
from rosenblatt.features.labels import THE_REST, pick_classes
from rosenblatt.features.positive import find_positive
from rosenblatt.features.schema import Label
from rosenblatt.logic.function import truth_table
from rosenblatt.proof.verdict import TIME_LIMIT, Verdict
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.several import sources_of
from rosenblatt.read.table import distinct_names
from rosenblatt.separation.coefficients import Countdown
from rosenblatt.separation.comparison import Comparison, add_quick_results, countdown
from rosenblatt.separation.findings import Findings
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
    text: Any = None,
    classes: Any = None,
    positive: Label | None = None,
    weight: str | int | None = None,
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
    data, label, features, drop, categorical, text, **reading
        As for `train`. `data` may also be a gate, such as "and" or "a and not b".
    classes : label or list of two
        Two classes to compare, or one against the rest. By default, all.
    positive : label
        Of two classes, the one above the plane, to which + points. By default the later, as in R.
    weight : str or int
        The column of each row's count or weight. A row with 0 is left out.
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
    gate = _gate_columns(data)
    sources = [gate] if gate else sources_of(data)
    check_outputs(paths_among(sources), plot=plot)
    check_language("en" if lang is None else lang)
    if not (isinstance(time_limit, Real) and not isinstance(time_limit, bool) and time_limit >= 0):
        raise InputError(f"{option('time_limit')} is a number of seconds from 0 up, not {time_limit!r}.")
    BOOL.check(margin=margin, blame=blame, kind=kind, complete_cases=complete_cases)
    choice = ColumnChoice.of(label, features, drop, categorical, text, weight=weight)
    with open_sources(sources, choice, ReadOptions.of(reading)) as (file, roles):
        if gate:
            file.origin, file.form = replace(file.origin, name=quoted([data])), "a gate's truth table"
        dataset = read_dataset(file, roles, as_typed=True)
    names = dataset.classes
    chosen = pick_classes(names, listed(classes))
    if len(chosen) > 2:
        raise InputError(f"{option('classes')} takes one class or two, not {len(chosen)}.")
    if plot and not chosen and len(names) > 2:
        raise InputError(
            f"A picture shows two classes. Pick them with {option('classes')}, from {quoted(names)}."
        )
    is_reversed = False
    if positive is not None:
        sides = [names[k] for k in chosen] or names
        sides = [THE_REST, *sides] if len(chosen) == 1 else sides
        is_reversed = find_positive(sides, positive, against_rest=len(chosen) == 1) == 0

    table = _exact_table(dataset, chosen, complete_cases, several_files=len(sources) > 1)
    time_left = countdown(time_limit)
    comparisons = _compare_classes(table, chosen, is_reversed, time_left)
    table.report()
    if margin and len(comparisons) == 1 and comparisons[0].verdict.separable is False:
        note("There is no margin, since the classes are not separable.")
    # If the kind was asked for, it gets the whole time limit below, so none is spent on it here.
    quick_seconds = 0 if kind else min(QUICK_SECONDS, time_left() / 2)
    with separately():
        add_quick_results(comparisons, countdown(quick_seconds))
    if margin or plot:
        _run_on_each(Comparison.add_margin, comparisons, time_left)
    if kind:
        _run_on_each(Comparison.add_kind_and_coefficients, comparisons, time_left)
    if blame:
        _run_on_each(Comparison.add_blame, comparisons, time_left)
    if plot:
        with separately():
            _draw(comparisons[0], title_of(sources_of(data)), plot, lang or "en")
    return Findings(table, comparisons, is_gate=bool(gate))


def _gate_columns(data: Data) -> dict[str, Array] | None:
    """The columns of a truth table, if `data` names a Boolean function and no file has that name."""
    if not isinstance(data, str) or os.path.isfile(data):
        return None
    try:
        table = truth_table(data)
    except InputError:  # It is probably a sample or a mistyped path, which the reader deals with.
        return None
    return dict(zip(distinct_names([*table.names, "label"]), [*table.rows.T, table.outputs], strict=True))


def _exact_table(
    dataset: Dataset, chosen: list[int], complete_cases: bool, several_files: bool
) -> ExactTable:
    """The dataset's exact values. If two classes were chosen, only their rows are kept."""
    reader, origin = dataset.label_reader(), dataset.table.origin
    rows = list(dataset.rows("Proving", reader))
    reader.report(origin)
    schema, weight = infer_schema(dataset, sample_rows(dataset)), dataset.roles.of_rows.weight
    if weight and any((row_weights(part.batch, weight) % 1).any() for part in rows):
        weight = None  # No answer depends on the size of a weight, and only whole ones count rows.
    if len(chosen) == 2:
        rows = [part.take(wanted) for part in rows if (wanted := np.isin(part.labels, chosen)).any()]
    build = ExactTable.of_complete_cases if complete_cases else ExactTable.of
    return build(rows, schema, origin, several_files, weight)


def _compare_classes(
    table: ExactTable, chosen: list[int], is_reversed: bool, time_left: Countdown
) -> list[Comparison]:
    """Decide separability for two classes. With more, take each against the rest, and then each pair."""
    classes, names = table.classes, table.class_names
    expected = chosen if len(chosen) == 2 else range(len(names))
    if lost := [k for k in expected if k not in classes]:
        cause = f"every row of {quoted([names[k] for k in lost])} has a gap"
        if len(classes) < 2 or set(lost) & set(chosen):
            raise table.origin.error(f"{cause}. Use {option('drop')} on the columns with gaps.")
        warn(f"A class is left out: {cause}.")
    pairs: list[tuple[int | None, int]] = []  # None stands for the rest.
    if len(chosen) == 1 or len(classes) > 2:
        pairs += [(None, k) for k in chosen or classes]
    if len(chosen) != 1 and len(classes) <= MAX_CLASSES_IN_PAIRS:
        pairs += combinations(classes[::-1] if is_reversed else classes, 2)
    questions = (table.question(*pair) for pair in pairs)
    return [Comparison(table, question, Verdict.of(question.problem, time_left())) for question in questions]


def _run_on_each(
    step: Callable[[Comparison, Countdown], None], comparisons: list[Comparison], time_left: Countdown
) -> None:
    """Run an optional step on each comparison. In the command, a failure does not cost the other results."""
    for comparison in comparisons:
        with separately():
            step(comparison, time_left)


def _draw(comparison: Comparison, title: str, path: PathLike, lang: Language) -> None:
    from rosenblatt.show.draw.proof import Proof, write_proof  # loads Matplotlib

    verdict, margin, question = comparison.verdict, comparison.margin, comparison.question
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
    names = Names(comparison.table.features, list(question.sides), title, lines=question.lines)
    write_proof(proof, names, Path(path), lang)
