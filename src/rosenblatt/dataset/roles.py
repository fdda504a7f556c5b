"""Which of a table's columns is the label, and which are learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rosenblatt.base.checks import NONE, WHOLE, Allowed, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.base.text import quoted
from rosenblatt.features.schema import RowRoles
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
    group: str | int | None = None
    time: str | int | None = None
    weight: str | int | None = None

    @classmethod
    def of(
        cls, label: Any, features: Any, drop: Any, categorical: Any, text: Any = None, **row_roles: Any
    ) -> Self:
        if np.ndim(np.asarray(label, dtype=object)):
            raise InputError(
                "The label names a column of the data. "
                "For X and y, use Perceptron().fit(X, y) to train, or separability(X, y) to prove."
            )
        (COLUMN | NONE).check(label=label, **row_roles)
        if row_roles.get("group") is not None and row_roles.get("time") is not None:
            raise InputError(f"Give {option('group')} or {option('time')}, not both.")
        lists = {"features": features, "drop": drop, "categorical": categorical, "text": text}
        for name, given in lists.items():
            for column in listed(given):
                COLUMN.check(**{name: column})
        return cls(label, listed(features), listed(drop), listed(categorical), listed(text), **row_roles)

    @property
    def names(self) -> list[str]:
        columns = (self.label, *self.features, *self.drop, *self.categorical, *self.text)
        return [name for name in (*columns, self.group, self.time, self.weight) if isinstance(name, str)]

    def row_roles(self, table: Table) -> RowRoles:
        given = {"group": self.group, "time": self.time, "weight": self.weight}
        found = {role: table.find(name) for role, name in given.items() if name is not None}
        if len(set(found.values())) < len(found):
            raise table.origin.error(f"{' and '.join(map(option, found))} must name different columns.")
        return RowRoles(found.get("group"), found.get("time"), found.get("weight"))


@dataclass(frozen=True)
class Roles:
    """Those columns as found in a table."""

    label: str
    features: list[str]
    chosen: bool  # whether the user named the features
    categorical: set[str]  # as declared by the user or by the file
    text: set[str] = field(default_factory=set)  # as declared by the user
    label_as_typed: bool = False  # whether the user declared the label categorical
    of_rows: RowRoles = field(default_factory=RowRoles)

    @classmethod
    def of(cls, table: Table, choice: ColumnChoice) -> Self:
        error = table.origin.error
        if table.sparse and (choice.features or choice.drop):
            raise error(f"a libsvm file has no named columns for {option('features')} or {option('drop')}.")
        dropped, wanted = set(table.find_all(choice.drop)), table.find_all(choice.features)
        of_rows = choice.row_roles(table)
        last = next((name for name in table.columns[::-1] if name not in of_rows.columns), table.columns[-1])
        label = last if choice.label is None else table.find(choice.label)
        if label in of_rows.columns:
            raise error(f"{quoted([label])} is the label, so it cannot also group, order or weigh the rows.")
        if clashes := [name for name in (of_rows.group, of_rows.weight) if name in wanted]:
            raise error(f"{quoted(clashes)} groups or weighs the rows, so it cannot be a feature too.")
        if choice.label is None and label in dropped:
            raise error(
                f"{quoted([label])} is the label by default. To drop it, give another {option('label')}."
            )
        if label in wanted:
            raise error(f"{quoted([label])} is the label, so it cannot be a feature too.")
        others = [
            name
            for name in wanted or table.columns
            if name not in {label, of_rows.group, of_rows.weight} and name not in dropped
        ]
        if not others and not table.sparse:
            found = f"there is only the label {quoted([label])}, and no column to learn from."
            raise error(f"{found} If the columns were split wrongly, give {option('delimiter')}.")
        declared, text = set(table.find_all(choice.categorical)), set(table.find_all(choice.text))
        if label in text:
            raise error(f"{quoted([label])} is the label, so it cannot be {option('text')}.")
        if both := sorted(declared & text):
            raise error(f"{quoted(both)} cannot be both {option('categorical')} and {option('text')}.")
        categorical = (declared | set(table.categorical)) - text
        return cls(label, others, bool(wanted), categorical, text, label in declared, of_rows)
