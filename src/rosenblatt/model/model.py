"""`Model`: what was learnt from a table, ready for other tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rosenblatt.engine.course import Layered, Scorer
from rosenblatt.engine.decimals import exact_scores
from rosenblatt.engine.values import Array, Linear, Matrix, winners
from rosenblatt.errors import InputError
from rosenblatt.files import PathLike
from rosenblatt.logic.truth import hidden_names
from rosenblatt.model.dataset import Voice, raw_numbers, what_was_read
from rosenblatt.model.scores import Evaluation
from rosenblatt.tables.columns import FreeText
from rosenblatt.tables.encode import BIAS, Encoder, Strays, stray_notes
from rosenblatt.tables.labels import NO_LABEL, Label, LabelReader
from rosenblatt.tables.read import open_table
from rosenblatt.tables.table import BATCH_CELLS, Batch, ReadOptions, Table
from rosenblatt.text import count, quoted

SCORES_AT_ONCE = 200_000


@dataclass(frozen=True, repr=False)
class Model:
    """Its methods take a path, a pandas or Polars frame, a dict of columns or a list of rows.

    Their keywords say how to read a file: `encoding`, `delimiter`, `header`, `decimal`, `dates`, `sheet`.
    """

    kind: str  # one of `plan.KINDS`
    learnt: Scorer
    encoder: Encoder
    classes: list[Label]
    label: str
    columns: list[str]  # all those of the training table, in order
    named: bool  # whether that table had a header
    fires_at_zero: bool = False
    exact: bool = False  # whether ties are settled in exact decimals, as they were in training
    training: dict[str, Any] = field(default_factory=dict)

    def predict(self, data: Any, **reading: Any) -> Array:
        """The class of each row, exactly as it was typed in the training data."""
        with self.open(data, ReadOptions(**reading)) as table:
            numbers = [predicted for _, predicted in self.classify(table, Voice())]
        return np.array(self.classes).take(np.concatenate(numbers))

    def evaluate(self, data: Any, **reading: Any) -> Evaluation:
        """Compare the predictions with the data's labels."""
        with self.open(data, ReadOptions(**reading)) as table:
            return self.score(table, Voice())

    def weights(self) -> dict[Label, dict[str, float]]:
        """For each neuron's class, the weight of each feature in the data's own units, and the "(bias)"."""
        if not isinstance(self.learnt, Linear):
            raise InputError(f"A {self.kind} model has no single weight for each feature. See `summary()`.")
        return _named(self.learnt.for_raw_values(*self.encoder.units()), self.classes, self.encoder.features)

    def summary(self) -> dict[str, Any]:
        """What was learnt, as plain values: named weights, or a kernel's settings and size."""
        learnt: Any = self.learnt
        if isinstance(learnt, Linear):
            return {"weights": self.weights()}
        if isinstance(learnt, Layered):
            hidden, first = (
                hidden_names(len(learnt.first.biases), self.encoder.features),
                learnt.first.for_raw_values(*self.encoder.units()),
            )
            return {
                "hidden": _named(first, hidden, self.encoder.features),
                "output": _named(learnt.output, self.classes, hidden),
            }
        kernel = learnt.kernel
        settings = {
            "kernel": kernel.name,
            "degree": kernel.degree,
            "gamma": kernel.gamma,
            "coef0": kernel.coef0,
        }
        return settings | {"voted": learnt.votes is not None, "support_rows": learnt.support.shape[0]}

    def save(self, path: PathLike) -> None:
        from rosenblatt.model.file import save

        save(self, path)

    def __repr__(self) -> str:
        features = count(len(self.encoder.features), "feature")
        return f"<Model: a {self.kind} model that predicts {quoted([self.label])} from {features}>"

    def class_numbers(self, X: Matrix) -> Array:
        """The predictions for encoded rows, a part at a time, since each row has a score for each class."""
        rows, step = X.shape[0], max(2000, SCORES_AT_ONCE // len(self.classes))
        if isinstance(X, np.ndarray):  # which is copied to float64 for scoring
            step = min(step, max(256, BATCH_CELLS // X.shape[1]))
        if rows > step:
            return np.concatenate(
                [self.class_numbers(X[start : start + step]) for start in range(0, rows, step)]
            )
        if self.exact and isinstance(self.learnt, Linear):
            return winners(exact_scores(X, self.learnt.weights, self.learnt.biases), self.fires_at_zero)
        return winners(self.learnt.scores(X), self.fires_at_zero)

    @contextmanager
    def open(self, data: Any, options: ReadOptions) -> Iterator[Table]:
        """A few rows show little of their layout, so the training table's settles any doubt."""
        options = replace(
            options,
            expected=self.columns,
            headerless=not self.named,
            prose=self._reads_one_text,
        )
        with open_table(data, options) as table:
            yield table

    @property
    def _reads_one_text(self) -> bool:
        return [type(column) for column in self.encoder.columns] == [FreeText]

    def _refuse_split_text(self, table: Table, batch: Batch) -> None:
        """A bare text with a comma in it passes for a label and a text, and would lose half its words."""
        if table.named or (column := self._by_place(table).get(self.label)) is None:
            return
        cells = batch.cells[column].cast(str)
        split = cells.str.contains(" ") & ~cells.is_in([str(name) for name in self.classes])
        if split.all(ignore_nulls=False):
            cause = "{} stands where the label was. If each line is one text, give --delimiter tab."
            raise batch.error(cause, column, split)

    def encoded(self, table: Table, voice: Voice) -> Iterator[tuple[Batch, Matrix]]:
        sources = self._sources(table, voice)
        strays: Strays = defaultdict(Counter)
        rows = 0
        for batch in voice.reading(table, self.encoder.numeric(sources, table)):
            if self._reads_one_text and not rows and len(batch):
                self._refuse_split_text(table, batch)
            rows += len(batch)
            raw = self.kind == "neuron"
            yield batch, raw_numbers(batch, sources) if raw else self.encoder.encode(batch, sources, strays)
        for note in [what_was_read(table, rows), *table.origin.notes]:
            voice.note(note)
        for note in stray_notes(strays):
            voice.warn(note)

    def classify(self, table: Table, voice: Voice) -> Iterator[tuple[Batch, Array]]:
        """Each batch with its class numbers. Only one batch is in memory at a time."""
        return ((batch, self.class_numbers(X)) for batch, X in self.encoded(table, voice))

    def label_column(self, table: Table, label: str | None = None) -> str:
        if label is not None:
            return table.find(label)
        places = self._by_place(table)
        # A headerless table that lacks the label may still have a "column 2".
        column = places.get(self.label) if places else table.match(self.label)
        if column is None:
            raise table.origin.error(
                f"the label column {quoted([self.label])} is missing. {table.suggestion(self.label)}"
            )
        return column

    def score(self, table: Table, voice: Voice, label: str | None = None) -> Evaluation:
        column, reader = self.label_column(table, label), LabelReader(self.classes)
        total = Evaluation.empty(len(self.classes))
        for batch, predicted in self.classify(table, voice):
            labels = reader.read(batch, column)
            total += Evaluation.of(
                labels[labels != NO_LABEL], predicted[labels != NO_LABEL], len(self.classes)
            )
        if not total.confusion.any():
            found = (
                f"the model never saw any of the labels {quoted(reader.unseen)}"
                if reader.unseen
                else "it is empty"
            )
            raise table.origin.error(f"{found}. The classes are {quoted(self.classes)}.", column=column)
        for note in reader.notes(table.origin):
            voice.warn(note)
        return total

    def _sources(self, table: Table, voice: Voice) -> list[str]:
        """The table's name for each column that the model reads."""
        if table.sparse != self.encoder.reads_libsvm:
            forms = (
                ("a libsvm file", "a table") if self.encoder.reads_libsvm else ("a table", "a libsvm file")
            )
            raise table.origin.error("the model was trained on {}, but this is {}.".format(*forms))
        names = [column.name for column in self.encoder.columns]
        if table.sparse:
            return names
        if places := self._by_place(table):
            if self.named or table.named:
                voice.note(
                    "Columns are matched by their place, because only one of the two tables has a header."
                )
            return [places[name] for name in names]
        if not table.named:
            found = f"it has no header and {count(len(table.columns), 'column')}"
            raise table.origin.error(
                f"{found}, but the model needs {len(self.columns)}, or one fewer without the label."
            )
        if missing := [name for name in names if table.match(name) is None]:
            raise table.origin.error(
                f"the model needs the missing column {quoted(missing)}. {table.suggestion(missing[0])}"
            )
        return [table.find(name) for name in names]

    def _by_place(self, table: Table) -> dict[str, str]:
        """Pairs of our name and the table's, where a header is lacking and the widths agree."""
        used = [column.name for column in self.encoder.columns]
        if table.named and (self.named or all(map(table.match, used))):
            return {}
        for ours in (self.columns, [name for name in self.columns if name != self.label]):
            if len(ours) == len(table.columns):
                return dict(zip(ours, table.columns, strict=True))
        return {}


def _named(layer: Linear, neurons: Sequence[Label], inputs: list[str]) -> dict[Label, dict[str, float]]:
    """A lone neuron goes by the second of its two classes."""
    return {
        name: {**dict(zip(inputs, weights.tolist(), strict=True)), BIAS: float(bias)}
        for name, weights, bias in zip(
            neurons[-len(layer.biases) :], layer.weights, layer.biases, strict=True
        )
    }
