"""`play`: writes the live page, on which students place the points and the neuron learns again."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from rosenblatt.base.checks import listed
from rosenblatt.base.decimals import widen
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_outputs, write_whole
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import count, listing, printable, quoted
from rosenblatt.base.values import Notation
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.dataset.sampling import infer_schema, sample_rows
from rosenblatt.engine.order import Order
from rosenblatt.engine.textbook import RuleName, Textbook
from rosenblatt.features.cells import quantities
from rosenblatt.features.columns import COLUMN_KINDS
from rosenblatt.features.encoder import describe_left_out
from rosenblatt.features.labels import pick_classes
from rosenblatt.logic.function import truth_table
from rosenblatt.logic.truth import GATES, input_rows
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.samples import sample
from rosenblatt.show.notebook import PagePath
from rosenblatt.show.page.document import document
from rosenblatt.show.style import colour, shape
from rosenblatt.show.words import Language, Phrase, check_language, say

BITS_OR_EXPRESSION = re.compile(r"\d+|[^./\\]*[\s&|^~!∧∨¬⊻][^./\\]*")
# The page trains again at every move of a drag, and these limits keep that quick.
MAX_POINTS, DEFAULT_STEPS, MAX_STEPS = 1000, 20_000, 100_000
MAX_VALUE = 1e12
MAX_SEED = 2**53 - 1  # the largest integer that JavaScript holds exactly
MAX_NAME = 80

Points = Sequence[Sequence[float]]  # x1, x2 and the class, 0 or 1


@dataclass(frozen=True)
class Lesson:
    """The points that the page opens with, and their names."""

    points: Points
    title: str = ""
    inputs: Sequence[str] = ("x1", "x2")
    classes: Sequence[str] = ("0", "1")
    rows: Sequence[int] | None = None  # the number of each point's line in its file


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

    It returns the path, which a notebook shows as the page.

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
        table_options = {"label": label, "features": features, "drop": drop, "classes": classes, **reading}
        for name, value in table_options.items():
            if value is not None:
                raise InputError(f"{option(name)} is for a table, and this page starts from a gate.")
        lesson = _gate_lesson("and" if data is None else data)
    else:
        choice = ColumnChoice.of(label, features, drop, None)
        lesson = _table_lesson(data, choice, classes, ReadOptions.of(reading), seed)
    page = _page_html(lesson, textbook, _examples(), lang)
    write_whole([page], html, "the page")
    return PagePath.of(html, page)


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
    """Whether the name is a Boolean function. An existing file takes precedence, and a sample does not."""
    word = normalize("NFKC", name).strip().lower()
    return not os.path.isfile(name) and (word in GATES or bool(BITS_OR_EXPRESSION.fullmatch(word)))


def _gate_lesson(function: str) -> Lesson:
    table = truth_table(function)
    if len(table.names) != 2:
        raise InputError(f"The live page has two inputs, and {quoted([function])} has {len(table.names)}.")
    return Lesson(np.column_stack([input_rows(2), table.outputs]).tolist(), table.title, table.names)


def _table_lesson(data: Data, choice: ColumnChoice, classes: Any, options: ReadOptions, seed: int) -> Lesson:
    with open_sources([data], choice, options, seed) as (file, roles):
        # If there are only two columns, use both, even if one looks like a row identifier.
        roles = replace(roles, chosen=roles.chosen or len(roles.features) == 2)
        dataset = read_dataset(file, roles, as_typed=True)
    origin, (positive, negative) = file.origin, _two_classes(dataset, classes)
    wanted = list(range(len(dataset.classes))) if negative is None else [negative, positive]
    if (size := int(dataset.class_sizes[wanted].sum())) > MAX_POINTS:
        raise origin.error(f"the live page takes up to {MAX_POINTS:,} points, not {size:,}.")
    columns = _two_columns(dataset)

    reader, points, rows, incomplete = dataset.label_reader(), list[list[float]](), list[int](), list[int]()
    for part in dataset.rows("Reading", reader):
        X = np.column_stack([quantities(part.batch, name, notation) for name, notation in columns.items()])
        kept, complete = np.isin(part.labels, wanted), ~np.isnan(X).any(axis=1)
        points += [[*X[i].tolist(), int(part.labels[i] == positive)] for i in np.flatnonzero(kept & complete)]
        rows += part.batch.lines[kept & complete].tolist()
        incomplete += part.batch.lines[kept & ~complete].tolist()
    reader.report(origin)
    if incomplete:
        unit = origin.unit if len(incomplete) == 1 else f"{origin.unit}s"
        where = f"{unit} {listing(incomplete, 20)}"
        warn(f"Left out {count(len(incomplete), 'row')} with a missing number: {where}.")
    if np.abs(points).max(initial=0) > MAX_VALUE:
        raise origin.error(f"the live page takes values up to ±{MAX_VALUE:,.0f}.")
    inputs = [name + COLUMN_KINDS[notation.kind].unit_suffix for name, notation in columns.items()]
    sides = ["the rest" if k is None else str(dataset.classes[k]) for k in (negative, positive)]
    return Lesson(points, title_of([data]), inputs, sides, rows)


def _two_columns(dataset: Dataset) -> dict[str, Notation]:
    schema = infer_schema(dataset, sample_rows(dataset))
    for sentence in describe_left_out(schema.left_out):
        warn(sentence)
    numeric = [name for name, notation in schema.notations.items() if notation.is_quantity]
    if len(numeric) == len(schema.notations) == 2:
        return schema.notations
    found = f"Of {count(len(schema.notations), 'column')}, it found numbers in {quoted(numeric) or 'none'}."
    advice = f" Pick two with {option('features')}." if len(numeric) >= 2 else ""
    raise dataset.table.origin.error(f"the live page needs just two columns of numbers. {found}{advice}")


def _two_classes(dataset: Dataset, classes: Any) -> tuple[int, int | None]:
    """The positive class, on which the neuron fires, and the negative one, which is None for all others."""
    names = dataset.classes
    chosen = sorted(pick_classes(names, listed(classes)) or range(len(names)))
    if len(chosen) > 2:
        raise InputError(
            f"A neuron tells two classes apart. Pick two with {option('classes')}, from {quoted(names)}."
        )
    return chosen[-1], chosen[0] if len(chosen) == 2 else None


def _examples() -> dict[str, Points]:
    gates = {name: _gate_lesson(name).points for name in ("and", "or", "nand", "xor")}
    return gates | {name: sample(name).rows() for name in ("gaussians", "moons", "circles")}


def _page_html(
    lesson: Lesson, textbook: Textbook, examples: Mapping[str, Points], lang: Language | None
) -> str:
    """The page's HTML. `examples` holds the points for its menu of other lessons."""
    title = printable(lesson.title, MAX_NAME)
    opening = {
        "title": title,
        "inputs": [printable(name, MAX_NAME) for name in lesson.inputs],
        "classes": [printable(name, MAX_NAME) for name in lesson.classes],
        "points": lesson.points,
        "rows": lesson.rows,
        "rule": textbook.rule,
        "rate": widen(np.asarray(textbook.rate)).item(),
        "start": textbook.starting_weights(1, 2)[0].tolist(),
        "order": textbook.order,
        "seed": int(textbook.seed),
        "firesAtZero": bool(textbook.fires_at_zero),
        "maxSteps": int(textbook.max_steps or DEFAULT_STEPS),
    }
    return document(
        "live/play.html",
        ["shared/page.css", "live/play.css"],
        "live/main.js",
        title or say(Phrase("untitled"), lang or "en"),
        {
            "lesson": opening,
            "examples": examples,
            "styles": [{"colour": colour(k), "shape": shape(k)} for k in (0, 1)],
            "limits": {"points": MAX_POINTS, "steps": MAX_STEPS, "value": MAX_VALUE, "name": MAX_NAME},
        },
        lang,
    )
