"""`Perceptron`'s parameters: their defaults, their limits, and what they mean in the engine's terms."""

from numbers import Integral, Real
from operator import attrgetter
from typing import Any, ClassVar, Literal

from sklearn.utils._param_validation import Interval, StrOptions

from rosenblatt.engine.linear import Keep
from rosenblatt.engine.values import Rule
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import Classifier


class PerceptronParameters(Classifier):
    """The half of `Perceptron` that learning never changes. Its docstring explains each parameter."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "penalty": [StrOptions({"l2", "l1", "elasticnet"}), None],
        "alpha": [Interval(Real, 0, None, closed="left")],
        "l1_ratio": [Interval(Real, 0, 1, closed="both")],
        "fit_intercept": ["boolean"],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left"), None],
        "shuffle": ["boolean"],
        "verbose": ["verbose"],
        "eta0": [Interval(Real, 0, None, closed="neither")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_iter_no_change": [Interval(Integral, 1, None, closed="left")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "warm_start": ["boolean"],
        "average": [StrOptions({"auto"}), "boolean"],
        "pocket": ["boolean"],
        "margin": [Interval(Real, 0, None, closed="left")],
        "record": ["boolean"],
    }
    _checked: tuple[Any, ...] = ()  # the parameters when they were last found valid

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 1e-4,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        average: bool | Literal["auto"] = "auto",
        pocket: bool = False,
        margin: float = 0.0,
        record: bool = False,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.eta0 = eta0
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.average = average
        self.pocket = pocket
        self.margin = margin
        self.record = record

    def _check_parameters(self) -> None:
        parameters = parameter_values(self)
        if parameters != self._checked:  # checking takes longer than learning a row
            self._validate_params()
            if self.pocket and self._keep(auto=False) == "average":
                raise InputError("Choose pocket=True or average=True: each picks the weights to return.")
            self._checked = parameters

    def _keep(self, auto: bool) -> Keep:
        """Which weights to return. `auto` says whether average="auto" may average in this call."""
        if self.average and self.average != "auto":
            return "average"
        return "pocket" if self.pocket else "auto" if self.average and auto else "last"

    def _stops_when_separated(self) -> bool:
        """A penalty or an average goes on changing the model after the last mistake."""
        return self.tol is not None and self.penalty is None and self._keep(auto=False) != "average"

    def _rule(self, unit: float) -> Rule:
        strength = 0.0 if self.penalty is None else float(self.eta0 * self.alpha)
        l1_share = (
            1.0 if self.penalty == "l1" else float(self.l1_ratio) if self.penalty == "elasticnet" else 0.0
        )
        return Rule(
            rate=float(self.eta0) / unit,
            bias_input=float(self.fit_intercept),
            margin=float(self.margin) / unit,
            shrink=max(0.0, 1 - (1 - l1_share) * strength),
            l1_step=l1_share * strength / unit,
        )


parameter_values = attrgetter(*PerceptronParameters._parameter_constraints)
