"""Which of a table's columns is the label, and which are learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rosenblatt.base.checks import NONE, WHOLE, Allowed, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.base.text import quoted
from rosenblatt.read.table import Table

Columns = Sequence[str | int]  # by name, or by number from 1
COLUMN = Allowed("a column's name or number", lambda value: isinstance(value, str) or WHOLE.accepts(value))


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that the user named."""

    label: str | int | None = None
    features: Columns = ()
    drop: Columns = ()
    categorical: Columns = ()
    text: Columns = ()

    @classmethod
    def of(cls, label: Any, features: Any, drop: Any, categorical: Any, text: Any = None) -> Self:
        if np.ndim(np.asarray(label, dtype=object)):
            raise InputError(
                "The label names a column of the data. "
                "For X and y, use Perceptron().fit(X, y) to train, or separability(X, y) to prove."
            )
        (COLUMN | NONE).check(label=label)
        lists = {"features": features, "drop": drop, "categorical": categorical, "text": text}
        for name, given in lists.items():
            for column in listed(given):
                COLUMN.check(**{name: column})
        return cls(label, **{name: listed(given) for name, given in lists.items()})

    @property
    def names(self) -> list[str]:
        columns = (self.label, *self.features, *self.drop, *self.categorical, *self.text)
        return [name for name in columns if isinstance(name, str)]


@dataclass(frozen=True)
class Roles:
    """Those columns as found in a table."""

    label: str
    features: list[str]
    chosen: bool  # whether the user named the features
    categorical: set[str]  # as declared by the user or by the file
    text: set[str] = field(default_factory=set)  # as declared by the user
    label_as_typed: bool = False  # whether the user declared the label categorical

    @classmethod
    def of(cls, table: Table, choice: ColumnChoice) -> Self:
        error = table.origin.error
        if table.sparse and (choice.features or choice.drop):
            raise error(f"a libsvm file has no named columns for {option('features')} or {option('drop')}.")
        dropped, wanted = set(table.find_all(choice.drop)), table.find_all(choice.features)
        label = table.columns[-1] if choice.label is None else table.find(choice.label)
        if choice.label is None and label in dropped:
            raise error(
                f"{quoted([label])} is the label by default. To drop it, give another {option('label')}."
            )
        if label in wanted:
            raise error(f"{quoted([label])} is the label, so it cannot be a feature too.")
        others = [name for name in wanted or table.columns if name != label and name not in dropped]
        if not others and not table.sparse:
            found = f"there is only the label {quoted([label])}, and no column to learn from."
            raise error(f"{found} If the columns were split wrongly, give {option('delimiter')}.")
        declared, text = set(table.find_all(choice.categorical)), set(table.find_all(choice.text))
        if label in text:
            raise error(f"{quoted([label])} is the label, so it cannot be {option('text')}.")
        if both := sorted(declared & text):
            raise error(f"{quoted(both)} cannot be both {option('categorical')} and {option('text')}.")
        categorical = (declared | set(table.categorical)) - text
        return cls(label, others, bool(wanted), categorical, text, label in declared)
