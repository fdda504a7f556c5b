"""`Report`: how good a trained model is, with which its page opens."""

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
    """The measures after `test` are of the tested rows or, if there are none, of the training rows."""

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
    errors: dict[int, int] | None = None  # training rows wrong after some epochs, if not the run's own curve

    def facts(self) -> Facts:
        leading = list(self.importance.items())[:MAX_COLUMNS]
        report = {
            "label": printable(self.label, 60),
            "training": _accuracy_facts(self.training),
            "test": self.test and _accuracy_facts(self.test),
            "interval": [percent(end) for end in self.interval],
            "balanced": percent(self.balanced),
            "baseline": percent(self.baseline),
            "confusion": self.confusion.tolist(),
            "unseen": self.unseen_labels.tolist(),
            "columns": [[printable(name, 40), f"{rise:.3f}"] for name, rise in leading if rise >= 0.0005],
            "weights": self.weights and _weight_facts(self.weights),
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
