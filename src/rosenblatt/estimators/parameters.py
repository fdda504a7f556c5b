"""`Perceptron`'s parameters: their defaults, their limits, and what they mean in the engine's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter, is_
from typing import Any, ClassVar, Literal, cast

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from rosenblatt.base.arrays import Array, Matrix, require_finite_rows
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
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.result import Keep
from rosenblatt.engine.jit import thread_count
from rosenblatt.engine.order import Order
from rosenblatt.engine.perceptron import Rule, weights_by_neuron
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.estimators.base import RANDOM_STATE, Classifier

# A check takes as long as a fifth of these multiply-adds. Epochs after a clean one are wasted, so a run
# that stops there checks more often.
WORK_BETWEEN_CHECKS = 300_000


@dataclass(kw_only=True, repr=False, eq=False)
class PerceptronParameters(Classifier):
    """The constructor parameters of `Perceptron`, whose docstring explains each one."""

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
        """Whether the parameters are the objects last validated. Equality is not enough, since 1 == True."""
        return bool(self._checked) and all(map(is_, parameter_values(self), self._checked))


parameter_values = attrgetter(*PerceptronParameters._allowed)


def keep_for(model: PerceptronParameters, auto: Keep = "auto") -> Keep:
    """Which weights to return, where average="auto" stands for `auto`."""
    if model.average != "auto" and model.average:
        return "average"
    if model.pocket:
        return "pocket"
    return auto if model.average == "auto" else "last"


def stopping_for(model: PerceptronParameters, rows: int) -> Stopping:
    """When `fit` stops. A penalty or an average goes on changing the model after the last mistake."""
    stops_when_clean = model.tol is not None and model.penalty is None and keep_for(model) != "average"
    on_cycle = stops_when_clean and not model.shuffle
    work = 10 * WORK_BETWEEN_CHECKS
    if stops_when_clean:  # A cycle must not be missed, nor a resumed average diluted by clean epochs.
        work = 0 if on_cycle or model.warm_start else WORK_BETWEEN_CHECKS
    return Stopping(
        max_steps=int(model.max_iter) * rows,
        when_clean=stops_when_clean,
        on_cycle=on_cycle,
        tol=model.tol,
        patience=model.n_iter_no_change,
        work_between_checks=work,
    )


def run_for(model: PerceptronParameters, X: Matrix, labels: Array, sample_weight: Any, state: State) -> Run:
    """The run that the parameters ask for."""
    strength = 0.0 if model.penalty is None else float(model.eta0 * model.alpha)
    l1_ratio = {"l1": 1.0, "elasticnet": float(model.l1_ratio)}.get(model.penalty or "", 0.0)
    rule = Rule(
        rate=float(model.eta0) / state.unit,
        bias_input=float(model.fit_intercept),
        margin=float(model.margin) / state.unit,
        shrink=max(0.0, 1 - (1 - l1_ratio) * strength),
        l1_step=l1_ratio * strength / state.unit,
        joint=model.multiclass == "joint" and len(model.classes_) > 2,
    )
    by_class = class_weights(model.class_weight, model.classes_, labels)
    by_row, threads = row_weights(sample_weight, len(labels)), thread_count(model.n_jobs)
    order: Order = "shuffle" if model.shuffle else "cycle"
    return Run(X, labels, rule, state, order, by_class, by_row, threads=threads)


def class_weights(class_weight: Any, classes: Array, labels: Array) -> Array | None:
    """For each neuron, the weight of a row that should give 0 and of one that should give 1."""
    if class_weight is None:
        return None
    if class_weight == "balanced":
        weights = len(labels) / (len(classes) * np.bincount(labels))
    elif all(map(is_number, class_weight.values())):
        weights = compute_class_weight(class_weight, classes=classes, y=classes)
    else:
        raise InputError(f"class_weight must hold finite numbers, not {class_weight!r}.")
    return weights_by_neuron(weights)


def row_weights(sample_weight: Any, rows: int) -> Array | None:
    """`sample_weight`, validated as scikit-learn does."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {rows} rows.")
    return weights


def hold_out(run: Run, fraction: float) -> Callable[[Linear], float]:
    """Remove a stratified validation set from the run. Returns a function for a model's error on it."""
    split = StratifiedShuffleSplit(1, test_size=fraction, random_state=run.state.seed)
    kept, held = (np.sort(rows) for rows in next(split.split(run.labels, run.labels)))
    run.rows = kept.astype(np.uint32)
    X, labels = run.X[held], run.labels[held]
    weights = None if run.row_weights is None else run.row_weights[held]
    if weights is not None and not weights.any():
        raise InputError("The sample weights of the validation rows are all zero.")
    if not np.isfinite(X.sum()):  # the loop never sees these rows, so it cannot find their NaN
        require_finite_rows(run.X)
    return lambda model: float(np.average(winners(model.scores(X)) != labels, weights=weights))
