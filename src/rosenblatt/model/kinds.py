"""The kinds of model. A new kind is one more entry in `KINDS`.

The engine is imported only when a model is trained, because it loads SciPy and the compiler.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rosenblatt.base.arrays import Batches
from rosenblatt.base.linear import Linear, Scorer
from rosenblatt.base.reporter import progress
from rosenblatt.base.result import FitResult
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.learnt import StoredKernel, StoredLinear, StoredNetwork

if TYPE_CHECKING:
    from rosenblatt.engine.defaults import Paused
    from rosenblatt.engine.kernel.model import KernelModel
    from rosenblatt.engine.replay import Replay

HIDDEN = 16
_count_rows = partial(progress, "Training")


class Fitted(NamedTuple):
    classifier: Classifier
    result: FitResult[Scorer]
    replay: "Replay | None" = None  # of a linear model that was recorded
    paused: "Paused | None" = None  # of a model that can learn on


def _fit_perceptron(
    rows: Batches, classes: int, record: bool = False, paused: "Paused | None" = None, **settings: Any
) -> Fitted:
    from rosenblatt.engine.defaults import train_perceptron
    from rosenblatt.engine.resume import resume_perceptron

    if paused:
        result, paused = resume_perceptron(paused, rows, classes, progress=_count_rows, **settings)
        replay = None
    else:
        result, replay, paused = train_perceptron(
            rows, classes, record=record, progress=_count_rows, **settings
        )
    return Fitted(Classifier(result.model.widened(), classes), result, replay, paused)


def load_the_loop() -> None:
    """Start Numba now, which can be done while a file is being read."""
    from rosenblatt.engine.defaults import warm_up

    warm_up()


def _fit_neuron(rows: Batches, classes: int, record: bool, epochs: int = 0, **settings: Any) -> Fitted:
    from rosenblatt.engine.textbook import Textbook

    limit: dict[str, Any] = {"max_steps": epochs * len(rows)} if epochs else {}
    replay, exact = Textbook(**limit, **settings).record_run(*rows.whole(), classes)
    return Fitted(Classifier(replay.final, classes, replay.rule.fires_at_zero, exact), replay.result, replay)


def _fit_kernel(rows: Batches, classes: int, **settings: Any) -> Fitted:
    from rosenblatt.engine.defaults import kernel_settings
    from rosenblatt.engine.kernel.train import train_kernel

    result = train_kernel(*rows.whole(), classes, progress=_count_rows, **kernel_settings(**settings))
    return Fitted(Classifier(result.model, classes), result)


def _fit_network(rows: Batches, classes: int, hidden: int = HIDDEN, **settings: Any) -> Fitted:
    from rosenblatt.engine.defaults import train_penalised_network

    result = train_penalised_network(*rows.whole(), classes, hidden=hidden, progress=_count_rows, **settings)
    network = replace(result.model, first=result.model.first.widened(), output=result.model.output.widened())
    return Fitted(Classifier(network, classes), result)


def _kernel_settings(model: "KernelModel") -> dict[str, Any]:
    kernel = model.kernel
    settings = {"kernel": kernel.name, "degree": kernel.degree, "gamma": kernel.gamma, "coef0": kernel.coef0}
    return settings | {"voted": model.votes is not None, "support_rows": model.support.shape[0]}


@dataclass(frozen=True)
class Kind:
    """How one kind of model is trained, saved and shown."""

    # Takes the rows, the number of classes, `seed`, `record`, and `epochs` and its settings if given.
    fit: Callable[..., Fitted]
    stored: Any = StoredLinear  # its class in `learnt.py`
    settings: tuple[str, ...] = ()  # the options that only this kind takes
    layers: Callable[[Any], dict[str, Linear]] = lambda line: {"weights": line}  # from inputs to outputs
    summary: Callable[[Any], dict[str, Any]] = lambda learnt: {}  # what to show of it beside its layers
    reports: tuple[str, ...] = ()  # the fields of its `FitResult` that `Model.training` also holds
    streams: bool = False  # whether it can learn from rows on disk
    resumes: bool = False  # whether it can learn on, for which `fit` also takes `paused`
    textbook: bool = False  # whether it works as on paper: on raw numbers, and by default on every row

    @property
    def linear(self) -> bool:
        return self.stored is StoredLinear


KINDS = {
    "perceptron": Kind(_fit_perceptron, streams=True, resumes=True),
    "neuron": Kind(
        _fit_neuron, settings=("rule", "rate", "init", "order", "max_steps", "fires_at_zero"), textbook=True
    ),
    "kernel": Kind(
        _fit_kernel,
        StoredKernel,
        ("kernel", "degree", "gamma", "coef0", "combine"),
        layers=lambda model: {},
        summary=_kernel_settings,
    ),
    "network": Kind(
        _fit_network,
        StoredNetwork,
        ("hidden",),
        layers=lambda network: {"hidden": network.first, "output": network.output},
        reports=("restarts",),
    ),
}
