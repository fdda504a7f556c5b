"""`Perceptron`'s parameters: their defaults, their limits, and what they mean in the engine's terms."""

from dataclasses import dataclass
from operator import attrgetter, is_
from typing import Any, ClassVar, Literal, cast

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import (
    BOOL,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    WHOLE,
    Allowed,
    is_number,
    one_of,
    whole_number,
)
from rosenblatt.base.errors import InputError
from rosenblatt.base.result import Keep
from rosenblatt.engine.jit import thread_count
from rosenblatt.engine.order import Order
from rosenblatt.engine.perceptron import Rule
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.estimators.base import RANDOM_STATE, Classifier
from rosenblatt.estimators.weighting import class_weights, row_weights


@dataclass(kw_only=True, repr=False, eq=False)
class PerceptronParameters(Classifier):
    """The half of `Perceptron` that learning never changes. Its docstring explains each parameter."""

    penalty: str | None = None
    alpha: float = 1e-4
    l1_ratio: float = 0.15
    fit_intercept: bool = True
    max_iter: int = 1000
    tol: float | None = 1e-3
    shuffle: bool = True
    verbose: int = 0
    eta0: float = 1.0
    n_jobs: int | None = None
    random_state: Any = 0
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    class_weight: Any = None
    warm_start: bool = False
    average: bool | Literal["auto"] = "auto"
    pocket: bool = False
    margin: float = 0.0
    multiclass: Literal["ovr", "joint"] = "ovr"
    record: bool = False

    _allowed: ClassVar[dict[str, Allowed]] = {
        "penalty": one_of("l2", "l1", "elasticnet") | NONE,
        "alpha": NOT_NEGATIVE,
        "l1_ratio": Allowed("a number from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1),
        "fit_intercept": BOOL,
        "max_iter": whole_number(1),
        "tol": NOT_NEGATIVE | NONE,
        "shuffle": BOOL,
        "verbose": whole_number(0) | BOOL,
        "eta0": POSITIVE,
        "n_jobs": WHOLE | NONE,
        "random_state": RANDOM_STATE,
        "early_stopping": BOOL,
        "validation_fraction": Allowed(
            "above 0 and below 1", lambda value: is_number(value) and 0 < value < 1
        ),
        "n_iter_no_change": whole_number(1),
        "class_weight": one_of("balanced") | Allowed("a dict", lambda value: isinstance(value, dict)) | NONE,
        "warm_start": BOOL,
        "average": one_of("auto") | BOOL,
        "pocket": BOOL,
        "margin": NOT_NEGATIVE,
        "multiclass": one_of("ovr", "joint"),
        "record": BOOL,
    }
    _checked = cast(tuple[Any, ...], ())  # the parameters when they were last found valid; not a field

    def _check_parameters(self) -> None:
        if not self._parameters_are_checked():  # checking takes longer than learning a row
            super()._check_parameters()
            if self.pocket and keep_for(self) == "average":
                raise InputError("Choose pocket=True or average=True: each picks the weights to return.")
            self._checked = parameter_values(self)

    def _parameters_are_checked(self) -> bool:
        """Whether they are the very objects that were last found valid. Equal is not enough: 1 == True."""
        return bool(self._checked) and all(map(is_, parameter_values(self), self._checked))


parameter_values = attrgetter(*PerceptronParameters._allowed)


def keep_for(model: PerceptronParameters, auto: Keep = "auto") -> Keep:
    """Which weights to return, where average="auto" stands for `auto`."""
    if model.average != "auto" and model.average:
        return "average"
    return "pocket" if model.pocket else auto if model.average else "last"


def stopping_for(model: PerceptronParameters, rows: int) -> Stopping:
    """When `fit` stops. A penalty or an average goes on changing the model after the last mistake."""
    settles = model.tol is not None and model.penalty is None and keep_for(model) != "average"
    on_cycle = settles and not model.shuffle
    return Stopping(int(model.max_iter) * rows, settles, on_cycle, model.tol, model.n_iter_no_change)


def run_for(model: PerceptronParameters, X: Matrix, labels: Array, sample_weight: Any, state: State) -> Run:
    """The run that the parameters ask for."""
    strength = 0.0 if model.penalty is None else float(model.eta0 * model.alpha)
    l1_share = {"l1": 1.0, "elasticnet": float(model.l1_ratio)}.get(model.penalty or "", 0.0)
    rule = Rule(
        rate=float(model.eta0) / state.unit,
        bias_input=float(model.fit_intercept),
        margin=float(model.margin) / state.unit,
        shrink=max(0.0, 1 - (1 - l1_share) * strength),
        l1_step=l1_share * strength / state.unit,
        joint=model.multiclass == "joint" and len(model.classes_) > 2,
    )
    by_class = class_weights(model.class_weight, model.classes_, labels)
    by_row, threads = row_weights(sample_weight, len(labels)), thread_count(model.n_jobs)
    order: Order = "shuffle" if model.shuffle else "cycle"
    return Run(X, labels, rule, state, order, by_class, by_row, threads=threads)
