"""`Perceptron`'s parameters: their defaults, their limits, and what they mean in the engine's terms."""

from operator import attrgetter, is_
from typing import Any, ClassVar, Literal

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
from rosenblatt.engine.rule import Rule
from rosenblatt.estimators.base import RANDOM_STATE, Classifier


class PerceptronParameters(Classifier):
    """The half of `Perceptron` that learning never changes. Its docstring explains each parameter."""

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
        "record": BOOL,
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
        if not self._parameters_are_checked():  # checking takes longer than learning a row
            super()._check_parameters()
            if self.pocket and self._keep(auto=False) == "average":
                raise InputError("Choose pocket=True or average=True: each picks the weights to return.")
            self._checked = parameter_values(self)

    def _parameters_are_checked(self) -> bool:
        """Whether they are the very objects that were last found valid. Equal is not enough: 1 == True."""
        return bool(self._checked) and all(map(is_, parameter_values(self), self._checked))

    def _keep(self, auto: bool, averaging: bool = False) -> Keep:
        """Which weights to return.

        With average="auto", `auto` says that this call chooses by how it ends. A call that does not
        choose goes on `averaging` if the last one returned its average.
        """
        if self.average != "auto" and self.average:
            return "average"
        if self.pocket or not self.average:
            return "pocket" if self.pocket else "last"
        return "auto" if auto else "average" if averaging else "last"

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


parameter_values = attrgetter(*PerceptronParameters._allowed)
