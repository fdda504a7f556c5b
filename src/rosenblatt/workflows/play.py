"""`play`: write the page on which students place the points and the neuron learns again."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from rosenblatt.base.arrays import dense
from rosenblatt.base.checks import listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.outputs import check_outputs, write_whole
from rosenblatt.base.report import option
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.dataset.sampling import sample_rows
from rosenblatt.dataset.schema import learn_schema
from rosenblatt.engine.order import Order
from rosenblatt.engine.textbook import RuleName, Textbook
from rosenblatt.features.labels import pick_classes
from rosenblatt.logic.function import truth_table
from rosenblatt.logic.truth import GATES, input_rows
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.samples import sample
from rosenblatt.show.play.lesson import MAX_POINTS, MAX_SEED, MAX_STEPS, MAX_VALUE, Lesson, Points, play_html
from rosenblatt.show.words import Language, check_language
from rosenblatt.workflows.exact import ExactTable

BITS_OR_EXPRESSION = re.compile(r"\d+|[^./\\]*[\s&|^~!∧∨¬⊻][^./\\]*")


def play(
    data: Data | None = None,
    html: PathLike = "play.html",
    *,
    label: str | int | None = None,
    features: Any = None,
    drop: Any = None,
    classes: Any = None,
    rule: RuleName = "step",
    rate: float = 1,
    init: str | Sequence[float] = "zeros",
    order: Order = "cycle",
    seed: int = 0,
    max_steps: int | None = None,
    fires_at_zero: bool = True,
    lang: Language | None = None,
    **reading: Any,
) -> Path:
    """Write the live page, one file that works offline, as `rosenblatt play` does.

    Parameters
    ----------
    data : gate, sample, file or data frame
        The points that it opens with: at most 1,000, with two columns of numbers. By default, AND.
    html : path
        The file to write.
    label, features, drop, **reading
        As for `train`.
    classes : label or list of two
        Two classes to compare, or one against the rest.
    rule, rate, init, order, seed, max_steps, fires_at_zero
        The settings that it opens with, as for `Neuron`. `max_steps` is 20,000 by default.
    lang : "en" or "ja"
        The language that it opens in. By default, the browser's.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.play("xor", html="xor.html", rate=0.1).name
    'xor.html'
    """
    if html is None:
        raise InputError(f"Name the page to write with {option('html')}.")
    check_outputs(paths_among([] if data is None else [data]), html=html)
    if lang is not None:
        check_language(lang)
    textbook = Textbook(
        rule=rule,
        rate=rate,
        fires_at_zero=fires_at_zero,
        init=init,
        order=order,
        max_steps=max_steps,
        seed=seed,
    )
    _check_limits(textbook)
    if data is None or (isinstance(data, str) and _is_gate(data)):
        for name, value in {
            "label": label,
            "features": features,
            "drop": drop,
            "classes": classes,
            **reading,
        }.items():
            if value is not None:
                raise InputError(f"{option(name)} is for a table, and this page starts from a gate.")
        lesson = _gate("and" if data is None else data)
    else:
        choice = ColumnChoice.of(label, features, drop, None)
        lesson = _table(data, choice, classes, ReadOptions.of(reading), seed)
    write_whole([play_html(lesson, textbook, _examples(), lang)], html, "the page")
    return Path(html)


def _check_limits(textbook: Textbook) -> None:
    largest_weight = np.abs(textbook.starting_weights(1, 2)).max()
    for name, value, limit in (
        ("max_steps", textbook.max_steps or 0, MAX_STEPS),
        ("seed", textbook.seed, MAX_SEED),
        ("rate", textbook.rate, MAX_VALUE),
        ("init", largest_weight, MAX_VALUE),
    ):
        if value > limit:
            raise InputError(f"On the live page, {option(name)} goes up to {limit:,.0f}.")


def _is_gate(name: str) -> bool:
    """A file's name comes first, then a gate's, then a sample's."""
    word = normalize("NFKC", name).strip().lower()
    return not os.path.isfile(name) and (word in GATES or bool(BITS_OR_EXPRESSION.fullmatch(word)))


def _gate(function: str) -> Lesson:
    table = truth_table(function)
    if len(table.names) != 2:
        raise InputError(f"The live page has two inputs, and {quoted([function])} has {len(table.names)}.")
    return Lesson(np.column_stack([input_rows(2), table.outputs]).tolist(), table.title, table.names)


def _table(data: Data, choice: ColumnChoice, classes: Any, options: ReadOptions, seed: int) -> Lesson:
    with open_sources([data], choice, options, seed) as (file, roles):
        dataset = read_dataset(file, roles, options.sizes, as_typed=True)
    above, below = _sides(dataset, classes)
    wanted = list(range(len(dataset.classes))) if below is None else [below, above]
    if (size := int(dataset.class_sizes[wanted].sum())) > MAX_POINTS:
        raise file.origin.error(f"the live page takes up to {MAX_POINTS:,} points, not {size:,}.")

    reader = dataset.label_reader()
    rows = [
        part.take(kept)
        for part in dataset.rows("Reading", reader)
        if (kept := np.isin(part.labels, wanted)).any()
    ]
    reader.report(file.origin)
    table = ExactTable.of(rows, learn_schema(dataset, sample_rows(dataset)), file.origin)
    table.report()
    numeric = [name for name, block in table.blocks.items() if block.kind not in ("category", "text")]
    if len(numeric) != 2 or len(table.blocks) != 2 or len(table.features) != 2:
        found = f"{count(len(numeric), 'column')} of numbers in {quoted(list(table.blocks))}"
        advice = f" Pick two with {option('features')}." if len(numeric) >= 2 else ""
        raise file.origin.error(
            f"the live page needs just two columns of numbers and a label. It found {found}.{advice}"
        )

    X, labels = dense(table.X)[table.complete], table.labels[table.complete] == above
    if np.abs(X).max(initial=0) > MAX_VALUE:
        raise file.origin.error(f"the live page takes values up to ±{MAX_VALUE:,.0f}.")
    points = [[*x, int(label)] for x, label in zip(X.tolist(), labels, strict=True)]
    return Lesson(points, title_of([data]), table.features, table.question(below, above).sides)


def _sides(dataset: Dataset, classes: Any) -> tuple[int, int | None]:
    """The class on which the neuron fires, and the other, which is None for all the rest."""
    names = dataset.classes
    chosen = sorted(pick_classes(names, listed(classes)) or range(len(names)))
    if len(chosen) > 2:
        raise InputError(
            f"A neuron tells two classes apart. Pick two with {option('classes')}, from {quoted(names)}."
        )
    return chosen[-1], chosen[0] if len(chosen) == 2 else None


def _examples() -> dict[str, Points]:
    gates = {name: _gate(name).points for name in ("and", "or", "nand", "xor")}
    return gates | {name: sample(name).rows() for name in ("gaussians", "moons", "circles")}
