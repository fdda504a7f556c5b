"""Train a network with one hidden layer: epochs, stalls and restarts. `backprop` has the calculus."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import BOOL, FUNCTION, NONE, WHOLE, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, neuron_count, weights_of_rows, winners
from rosenblatt.base.result import FitResult, Moment, StopReason
from rosenblatt.engine.blas import one_blas_thread
from rosenblatt.engine.network.backprop import Adam, Network, backpropagate
from rosenblatt.engine.network.restarts import restarts_worth_trying
from rosenblatt.engine.scaling import Scaled, blocks

MAX_HIDDEN, MAX_WEIGHTS = 4096, 50_000_000
BATCH = 256
PENALTY = 1e-4
DEFAULT_STEPS, MIN_DEFAULT_EPOCHS = 50_000, 200
CONVERGED_LOSS = 0.05  # with every row right and a loss below this, the boundary is clear of the points
# The loss is averaged over windows of whole epochs, at least WINDOW steps long. If it falls by less than the
# fraction PROGRESS, the learning rate is halved. After SLOWDOWNS such windows, the attempt has stalled.
WINDOW, PROGRESS, SLOWDOWNS = 50, 0.01, 3
MAX_MOMENTS, MAX_RECORDED_WEIGHTS = 100, 10_000_000


def train_network(
    X: Matrix,
    labels: Array,
    classes: int,
    *,
    hidden: int = 2,
    epochs: int | None = None,
    penalty: float = PENALTY,
    class_weights: Array | None = None,
    row_weights: Array | None = None,
    seed: int = 0,
    record: bool = False,
    progress: Callable[[int], object] | None = None,
) -> FitResult[Network]:
    """The best network of one or more attempts, which share the limit of `epochs`.

    `progress` is given the number of rows seen since its last call.
    """
    whole_number(1, MAX_HIDDEN).check(hidden=hidden)
    (whole_number(1) | NONE).check(epochs=epochs)
    WHOLE.check(seed=seed)
    BOOL.check(record=record)
    (FUNCTION | NONE).check(progress=progress)
    _check_size(X, classes, hidden)
    if epochs is None:
        epochs = max(MIN_DEFAULT_EPOCHS, DEFAULT_STEPS // _batch_count(len(labels)))
    data, random = Scaled.of(X), np.random.default_rng(int(seed) % 2**64)
    if (weights := weights_of_rows(labels, class_weights, row_weights)) is not None:
        weights = (weights / weights.mean()).astype(np.float32)  # So the loss keeps its size.
    outputs = neuron_count(max(classes, 2))
    training = Training(data, labels, int(hidden), outputs, penalty, weights, random, record, progress)
    attempts: list[tuple[Array, Network, list[Moment[Network]]]] = []
    while True:
        # A batch is so small that threads spend longer waiting for each other than multiplying.
        with one_blas_thread:
            parameters, reason = training.attempt(epochs)
        model = training.for_raw_values(parameters)
        attempts.append((_wrong_rows(model, X, labels), model, training.moments()))
        attempts = [min(attempts, key=lambda attempt: len(attempt[0]))]
        wrong, best, moments = attempts[0]
        if len(wrong) == 0:
            reason = "separated"
        elif len(training.mistakes) < epochs:
            reason = "no_progress"
            if training.restarts < restarts_worth_trying(data.X, labels, wrong):
                training.restarts += 1
                continue
        elif reason == "separated":  # The scaled weights separated the rows, but the final ones do not.
            reason = "max_iter"
        return FitResult(
            best, reason, np.array(training.mistakes), restarts=training.restarts, moments=moments,
            batch_losses=training.losses,
        )  # fmt: skip


@dataclass
class Training:
    """The state of a run, restarts included. The `parameters` are one flat array, for scaled inputs."""

    data: Scaled
    labels: Array
    hidden: int
    outputs: int
    penalty: float
    weights: Array | None  # of the rows
    random: np.random.Generator
    record: bool
    progress: Callable[[int], object] | None
    restarts: int = 0
    steps: int = 0
    mistakes: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    snapshots: list[tuple[int, int, Array]] = field(default_factory=list)
    steps_per_snapshot: int = 1

    def attempt(self, epochs: int) -> tuple[Array, StopReason]:
        """Descend from random weights until every row is right with a low loss, or the loss stalls."""
        # A neuron's sum moves by the rate times its number of inputs, so wide layers take smaller steps.
        optimiser = Adam(self._random_start(), min(0.1, 0.2 / max(self.data.row_length, self.hidden) ** 0.5))
        network = self._network(optimiser.parameters)
        window = math.ceil(WINDOW / _batch_count(len(self.labels)))
        losses, start, lowest, slowdowns = self.losses, len(self.losses), np.inf, 0
        self.snapshots, self.steps_per_snapshot = [], 1
        while len(self.mistakes) < epochs:
            losses.append(self._epoch(network, optimiser))
            converged = self.mistakes[-1] == 0 and losses[-1] < CONVERGED_LOSS
            if converged and len(_wrong_rows(network, self.data.X, self.labels)) == 0:
                return optimiser.parameters, "separated"
            if (len(losses) - start) % window == 0:
                loss = float(np.mean(losses[-window:]))
                if loss > lowest * (1 - PROGRESS):
                    slowdowns += 1
                    optimiser.rate /= 2
                if slowdowns == SLOWDOWNS:
                    return optimiser.parameters, "no_progress"
                lowest = min(lowest, loss)
        return optimiser.parameters, "max_iter"

    def _epoch(self, network: Network, optimiser: Adam) -> float:
        """Show every row once, a batch at a time. Returns the mean loss."""
        X, labels, batches = self.data.X, self.labels, _batch_count(len(self.labels))
        order, total, mistakes = self.random.permutation(len(labels)), 0.0, 0
        for batch in range(batches):
            if self.record and self.steps % self.steps_per_snapshot == 0:
                self._snapshot(optimiser.parameters)
            rows = order[batch::batches]
            loss, wrong, gradient = backpropagate(
                network,
                X[rows],
                labels[rows],
                self.penalty,
                None if self.weights is None else self.weights[rows],
            )
            optimiser.step(gradient)
            self.steps, total, mistakes = self.steps + 1, total + loss, mistakes + wrong
            if self.progress:
                self.progress(len(rows))
        self.mistakes.append(mistakes)
        return total / batches

    def _random_start(self) -> Array:
        inputs, hidden, outputs = self.data.X.shape[1], self.hidden, self.outputs
        # These give weighted sums of about 1 in size, where the sigmoid is curved but not saturated.
        spreads = [max(self.data.row_length, 1) ** -0.5, hidden**-0.5, 1, 0]
        sizes = [inputs * hidden, hidden * outputs, hidden, outputs]
        spread = np.repeat(np.array(spreads, np.float32), sizes)
        return np.asarray(spread * self.random.standard_normal(len(spread), np.float32))

    def _network(self, parameters: Array) -> Network:
        return Network.within(parameters, self.data.X.shape[1], self.hidden, self.outputs)

    def for_raw_values(self, parameters: Array) -> Network:
        network = self._network(parameters.astype(np.float64))
        output = Linear(network.output.weights.copy(), network.output.biases.copy())
        return Network(self.data.for_raw_values(network.first), output)

    def _snapshot(self, parameters: Array) -> None:
        self.snapshots.append((len(self.mistakes) + 1, self.restarts, parameters.copy()))
        room = MAX_RECORDED_WEIGHTS // (self.hidden * (len(self.data.used) + self.outputs))
        if len(self.snapshots) > max(2, min(20 * MAX_MOMENTS, room)):
            del self.snapshots[1::2]
            self.steps_per_snapshot *= 2

    def moments(self) -> list[Moment[Network]]:
        """This attempt's snapshots, spaced by how far the weights moved, so that stalls get few frames."""
        chosen = np.arange(len(self.snapshots))
        if len(chosen) > MAX_MOMENTS:
            moves = np.linalg.norm(np.diff([parameters for *_, parameters in self.snapshots], axis=0), axis=1)
            path = np.cumsum([0, *moves])
            chosen = np.unique(np.searchsorted(path, np.linspace(0, path[-1], MAX_MOMENTS)))
        kept = [self.snapshots[k] for k in chosen]
        return [Moment(self.for_raw_values(flat), epoch, restart=restart) for epoch, restart, flat in kept]


def _batch_count(rows: int) -> int:
    return math.ceil(rows / BATCH)


def _wrong_rows(network: Network, X: Matrix, labels: Array) -> Array:
    predicted = [winners(network.scores(X[part])) for part in blocks(X, len(network.first.biases))]
    return np.flatnonzero(np.concatenate(predicted) != labels)


def _check_size(X: Matrix, classes: int, hidden: int) -> None:
    if 0 in X.shape:
        raise InputError("A network needs at least one row and one feature.")
    weights = int(hidden) * (X.shape[1] + classes)
    if weights > MAX_WEIGHTS:
        raise InputError(
            f"{hidden:,} hidden neurons on {X.shape[1]:,} features need {weights:,} weights, "
            f"and the limit is {MAX_WEIGHTS:,}. Use fewer of either."
        )
