"""Which classes a model confuses, and the lines of the rows that it got wrong."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.text import listing, number, percent
from rosenblatt.features.columns.base import positions
from rosenblatt.features.schema import Label
from rosenblatt.model.metrics import Evaluation
from rosenblatt.show.layout import Cell, Figure, Figures, Note, Part, Section, Table
from rosenblatt.show.words import Phrase, Text

CLASSES_ACROSS_A_PAGE, CLASSES_DOWN_A_PAGE, HARDEST_CLASSES = 10, 50, 5
# Names head the columns of a matrix if each, and all together, are at most this wide. Otherwise keys do.
WIDEST_NAME, WIDEST_NAMES = 16, 56
KINDS_OF_MISTAKE, LINES_IN_ALL = 10, 120


def confusion_sections(
    scores: Evaluation, classes: Sequence[Label], across: int, in_full: bool = False
) -> list[Section]:
    """The confusion matrix, if it has at most `across` columns in text, or fits across a page.

    Otherwise text names the hardest classes, or lists every class if `in_full`.
    """
    names, title = [str(name) for name in classes], Phrase("confusion")
    text: list[Part]
    if len(names) <= across:
        text = [confusion_matrix(scores, names)]
    else:
        text = [_class_table(scores, names)] if in_full else _hardest_classes(scores, names)
    page = (
        [confusion_matrix(scores, names)] if len(names) <= CLASSES_ACROSS_A_PAGE else _by_class(scores, names)
    )
    return [
        Section(title, text, "text", titled_in_text=False),
        Section(title, [*page, Note(Phrase("precisionAndRecall"))], "page"),
    ]


def amount(rows: float) -> str:
    """A count of rows, or the sum of their weights."""
    return f"{rows:,.0f}" if rows >= 1000 or rows == int(rows) else number(rows)


def confusion_matrix(scores: Evaluation, names: Sequence[str]) -> Table:
    from rich.cells import cell_len

    columns, widths = names, list(map(cell_len, names))
    if max(widths) > WIDEST_NAME or sum(widths) > WIDEST_NAMES:  # Shortened names could look alike.
        columns = [f"#{k + 1}" for k in range(len(names))]
        names = [f"{key} {name}" for key, name in zip(columns, names, strict=True)]

    def cells(counts: Array, own: int) -> list[Cell]:
        return [
            Cell(amount(rows), "right" if k == own else "mistake") if rows else Cell("0")
            for k, rows in enumerate(counts)
        ]

    rows: list[list[Text | Cell]] = [
        [name, *cells(scores.confusion[k], k), percent(precision), percent(recall)]
        for k, (name, precision, recall) in enumerate(
            zip(names, scores.precision, scores.recall, strict=True)
        )
    ]
    if scores.unseen_labels.any():
        rows.append([Phrase("neverSeen"), *cells(scores.unseen_labels, -1), "", ""])
    return Table([Phrase("trueAndPredicted"), *columns, Phrase("precision"), Phrase("recall")], rows)


def _class_table(scores: Evaluation, names: Sequence[str]) -> Table:
    columns = (
        names,
        map(amount, scores.confusion.sum(axis=1)),
        *map(_percents, (scores.precision, scores.recall)),
    )
    rows: list[Sequence[Text]] = list(zip(*columns, strict=True))
    if unseen := scores.unseen_labels.sum():
        rows.append([Phrase("neverSeen"), amount(unseen), "", ""])
    return Table([Phrase("className"), Phrase("rows"), Phrase("precision"), Phrase("recall")], rows)


def _percents(shares: Sequence[float | None]) -> list[str]:
    return [percent(share) for share in shares]


def _by_recall(scores: Evaluation) -> list[tuple[float, int]]:
    """The recall and number of each class that has rows, lowest first."""
    return sorted((recall, k) for k, recall in enumerate(scores.recall) if recall is not None)


def _hardest_classes(scores: Evaluation, names: Sequence[str]) -> list[Part]:
    missed = [f"{names[k]} {percent(recall)}" for recall, k in _by_recall(scores) if recall < 1]
    return [Phrase("hardestClasses", ", ".join(missed[:HARDEST_CLASSES]))] if missed else []


def _by_class(scores: Evaluation, names: Sequence[str]) -> list[Part]:
    """A matrix too wide for a page, as a line for each class that gives every count but the zeros."""

    def taken_for(counts: Array, own: int) -> str:
        others = [k for k in np.argsort(-counts, kind="stable") if counts[k] and k != own]
        return ", ".join(f"{names[k]} ({amount(counts[k])})" for k in others)

    ranked, precision, rows = _by_recall(scores), scores.precision, []
    for recall, k in ranked[:CLASSES_DOWN_A_PAGE]:
        counts = scores.confusion[k]
        remark = Phrase("classFound", amount(counts[k]), amount(counts.sum()), percent(precision[k]))
        if others := taken_for(counts, k):
            remark = Phrase("withTakenFor", remark, others)
        rows.append(Figure(names[k], percent(recall), remark))
    if scores.unseen_labels.any():
        rows.append(Figure(Phrase("neverSeen"), "", Phrase("takenFor", taken_for(scores.unseen_labels, -1))))
    return [Note(Phrase("byRecall", min(len(ranked), CLASSES_DOWN_A_PAGE), len(names))), Figures(rows)]


def class_numbers(labels: "pl.Series", classes: Sequence[Label]) -> Array:
    """The class of each label in `Evaluation.predictions`, or −1 for one that the model never saw."""
    return positions(labels.cast(pl.String), pl.Series(np.array(classes)).cast(pl.String))


def wrong_rows(scores: Evaluation, classes: Sequence[Label]) -> Section:
    """The lines of the wrong rows, for each of the commonest kinds of mistake. The surest come first."""
    if (frame := scores.predictions) is None:
        return Section(Phrase("wrongRows"), [Note(Phrase("rowsNotKept"))], "page")
    true, predicted = (class_numbers(frame[name], classes) for name in ("true", "prediction"))
    if not len(wrong := np.flatnonzero(true != predicted)):
        return Section(Phrase("wrongRows"), [Phrase("noneWrong")], "page")
    lines, pairs = frame["line"].to_numpy(), np.c_[true, predicted][wrong]
    kinds, sizes = np.unique(pairs, axis=0, return_counts=True)
    commonest = kinds[np.argsort(-sizes, kind="stable")[:KINDS_OF_MISTAKE]]
    rows, named = [], 0
    for own, given in commonest:
        chosen = wrong[(pairs == (own, given)).all(axis=1)]
        if (column := f"probability {classes[given]}") in frame.columns:
            chosen = chosen[np.argsort(-frame[column].to_numpy()[chosen], kind="stable")]
        # A row that stands for a count is there that many times.
        distinct = list(dict.fromkeys(lines[chosen].tolist()))
        shown = distinct[: LINES_IN_ALL // len(commonest)]
        more = ", …" if len(shown) < len(distinct) else ""
        named += int(np.isin(lines[chosen], shown).sum())
        name = Phrase("neverSeen") if own < 0 else str(classes[own])
        title = Phrase("mistakenFor", name, str(classes[given]))
        rows.append(Figure(title, f"{len(chosen):,}", Phrase("lines", listing(shown, len(shown)) + more)))
    notes = [Note(Phrase("someWrongRows", named, len(wrong)))] if named < len(wrong) else []
    order = [Note(Phrase("surestFirst"))] if scores.log_loss is not None else []
    return Section(Phrase("wrongRows"), [Figures(rows), *order, *notes], "page")
