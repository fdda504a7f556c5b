"""`TrainOptions`: what to train, and on how many of the rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rosenblatt.base.checks import BOOL, NONE, Allowed, is_number, one_of, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.features.schema import Label
from rosenblatt.model.kinds import KINDS, Kind
from rosenblatt.model.pipeline import PROBABILITY

AUTO = "auto"
MAX_FOLDS = 100
HOLDOUT, MIN_ROWS_FOR_HOLDOUT = 0.2, 100
SHARE = Allowed("a share from 0 to below 1, such as 0.2", lambda value: is_number(value) and 0 <= value < 1)


@dataclass(frozen=True)
class TrainOptions:
    """The checked options of `train`."""

    model: str = "perceptron"
    holdout: float | None = None
    epochs: int | None = None
    seed: int = 0
    stream: bool = False
    record: bool = False
    settings: dict[str, Any] = field(default_factory=dict)  # those that only one kind of model takes
    class_weight: str | None = None
    folds: int | None = None
    keep_predictions: bool = False  # even if they are many, or the rows are streamed
    positive: Label | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        # NumPy's scalars overflow where Python's do not, and JSON cannot hold them.
        for values in vars(self), self.settings:
            values.update(
                {name: _as_python(one) for name, one in values.items() if isinstance(one, np.generic)}
            )
        one_of(*KINDS, AUTO).check(model=self.model)
        (one_of("mild", "balanced", "none") | NONE).check(class_weight=self.class_weight)
        (whole_number(2, MAX_FOLDS) | NONE).check(folds=self.folds)
        (SHARE | NONE).check(holdout=self.holdout)
        (whole_number(1) | NONE).check(epochs=self.epochs)
        whole_number(0).check(seed=self.seed)
        (PROBABILITY | NONE).check(threshold=self.threshold)
        BOOL.check(stream=self.stream)
        if self.epochs and "max_steps" in self.settings:
            raise InputError(f"Give {option('epochs')} or {option('max_steps')}, not both.")
        if self.folds and self.holdout:
            raise InputError(f"Give {option('folds')} or {option('holdout')}, not both.")
        if self.kind.textbook and self.class_weight not in (None, "none"):
            raise InputError(
                f"The textbook rule weighs every row alike, so it takes no {option('class_weight')}."
            )
        if self.kind.textbook and self.threshold is not None:
            raise InputError(
                f"The textbook neuron has no probabilities, so it takes no {option('threshold')}."
            )
        stream = option("stream", True)
        if self.stream and (self.model == AUTO or not self.kind.streams):
            raise InputError(
                f"{stream} trains only the default perceptron, not {option('model', self.model)}."
            )
        if self.stream and self.record:
            raise InputError(f"Pictures need the rows in memory, so they cannot go with {stream}.")
        for model, kind in KINDS.items():
            if model != self.model and (given := sorted(self.settings.keys() & kind.settings)):
                raise InputError(f"{option(given[0])} goes only with {option('model', model)}.")

    @property
    def kind(self) -> Kind:
        """With "auto", the kind that is tried first."""
        return KINDS["perceptron" if self.model == AUTO else self.model]

    @property
    def class_weight_scheme(self) -> str:
        return self.class_weight or ("none" if self.kind.textbook else "mild")

    def held_share(self, rows: int) -> float:
        if self.holdout is not None:
            return self.holdout
        return HOLDOUT if rows >= MIN_ROWS_FOR_HOLDOUT and not (self.kind.textbook or self.folds) else 0


def _as_python(scalar: np.generic) -> Any:
    """A float32 0.1 becomes 0.1, the decimal that it prints as."""
    return float(str(scalar)) if isinstance(scalar, np.floating) else scalar.item()
