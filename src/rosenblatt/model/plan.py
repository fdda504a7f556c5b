"""What to train, and on which columns and rows."""

from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.model.dataset import Columns
from rosenblatt.tables.table import ReadOptions

# Each kind of model, with the settings that only it takes.
KINDS = {
    "perceptron": (),
    "neuron": ("rate", "init", "order", "max_steps", "fires_at_zero"),
    "kernel": ("kernel", "degree", "gamma", "coef0", "combine"),
    "network": ("hidden",),
}
HOLDOUT, FEWEST_ROWS_FOR_HOLDOUT = 0.2, 100


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least


@dataclass(frozen=True)
class Plan:
    label: str | int | None = None
    features: Columns = ()
    drop: Columns = ()
    model: str = "perceptron"
    holdout: float | None = None
    epochs: int | None = None
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    record: bool = False
    stream: bool = False

    def __post_init__(self) -> None:
        if self.model not in KINDS:
            raise InputError(f"The model must be one of {', '.join(KINDS)}, not {self.model!r}.")
        if self.holdout is not None and not (isinstance(self.holdout, Real) and 0 <= float(self.holdout) < 1):
            raise InputError(f"The holdout is a share from 0 to below 1, such as 0.2, not {self.holdout!r}.")
        if self.epochs is not None and not _is_whole(self.epochs, least=1):
            raise InputError(f"There must be at least 1 epoch, and a whole number, not {self.epochs!r}.")
        if self.epochs and "max_steps" in self.settings:
            raise InputError("Give --epochs or --max-steps, not both.")
        if not _is_whole(self.seed, least=0):
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed}.")
        if self.stream and self.model != "perceptron":
            raise InputError(f"--stream trains only the default perceptron, not --model {self.model}.")
        if self.stream and self.record:
            raise InputError(
                "--gif, --html and --plot need the rows in memory, so they cannot go with --stream."
            )
        for kind, names in KINDS.items():
            for name in self.settings.keys() & names if kind != self.model else ():
                raise InputError(f"--{name.replace('_', '-')} goes only with --model {kind}.")

    def reading(self, options: ReadOptions) -> ReadOptions:
        named = [name for name in (self.label, *self.features, *self.drop) if isinstance(name, str)]
        return replace(options, expected=named)

    def held_share(self, rows: int) -> float:
        if self.holdout is not None:
            return self.holdout
        return HOLDOUT if rows >= FEWEST_ROWS_FOR_HOLDOUT and self.model != "neuron" else 0
