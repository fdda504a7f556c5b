"""`Report`: the evaluation of a trained model, shown at the top of its page."""

from dataclasses import dataclass
from typing import NamedTuple

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import number, percent, printable
from rosenblatt.show.page.facts import Facts

MAX_COLUMNS = 5


class Accuracy(NamedTuple):
    right: int
    rows: int


class Weights(NamedTuple):
    """The strongest of a linear model's weights, in the data's own units."""

    inputs: list[str]
    model: Linear
    total_inputs: int


@dataclass(frozen=True)
class Report:
    """A model's metrics. Those after `test` are for the test rows or, without any, the training rows."""

    label: str
    training: Accuracy
    test: Accuracy | None
    interval: tuple[float, float]
    balanced: float
    baseline: float  # the accuracy of always answering with the commonest class
    confusion: Array  # [true class, predicted class]
    unseen_labels: Array  # for each predicted class, the rows whose label the model never saw
    importance: dict[str, float]  # greatest first
    weights: Weights | None = None
    errors: dict[int, int] | None = None  # training errors by epoch; replaces the run's curve

    def facts(self) -> Facts:
        leading = list(self.importance.items())[:MAX_COLUMNS]
        report = {
            "label": printable(self.label, 60),
            "training": _accuracy_facts(self.training),
            "test": _accuracy_facts(self.test) if self.test else None,
            "interval": [percent(end) for end in self.interval],
            "balanced": percent(self.balanced),
            "baseline": percent(self.baseline),
            "confusion": self.confusion.tolist(),
            "unseen": self.unseen_labels.tolist(),
            "columns": [[printable(name, 40), f"{rise:.3f}"] for name, rise in leading if rise >= 0.0005],
            "weights": _weight_facts(self.weights) if self.weights else None,
        }
        curve = {"curve": list(self.errors.items()), "curveOf": "errors"} if self.errors else {}
        return {"report": report, **curve}


def _accuracy_facts(accuracy: Accuracy) -> Facts:
    return {"percent": percent(accuracy.right / accuracy.rows), **accuracy._asdict()}


def _weight_facts(weights: Weights) -> Facts:
    def as_printed(value: float) -> float:
        return float(number(value).replace("−", "-"))

    model = weights.model
    neurons = [
        {"k": k, "w": [as_printed(w) for w in row], "b": as_printed(model.biases[k])}
        for k, row in enumerate(model.weights)
    ]
    inputs = [printable(name, 40) for name in weights.inputs]
    return {"inputs": inputs, "totalInputs": weights.total_inputs, "neurons": neurons}
