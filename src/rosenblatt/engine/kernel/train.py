"""Training the kernel perceptron of Freund and Schapire (1999).

The rows are shuffled once and cut into blocks. Each row keeps its scores, so when its block comes round
again only the mistakes made since then have to be added.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import BOOL, FUNCTION, NONE, WHOLE, one_of, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import neuron_count, targets, winners
from rosenblatt.base.result import FitResult, Moment
from rosenblatt.engine.blas import strip_workers
from rosenblatt.engine.kernel.functions import Kernel, kernel_for, rows_at_once
from rosenblatt.engine.kernel.model import ROWS_AT_ONCE, KernelModel

COMBINATIONS = ("average", "vote", "last")
MAX_EPOCHS = 1_000_000
MAX_MOMENTS = 60
# Rows that look wrong now will mostly be wrong in their turn, so this many share one matrix product.
SUSPECTS = 64


@dataclass(frozen=True)
class Mistakes:
    """Every mistake of a run, in order. Each way of predicting, at any moment, follows from them."""

    X: Matrix
    kernel: Kernel
    steps: Array  # how many rows had been shown before each
    rows: Array
    signs: Array  # mistakes × neurons: +1 or −1 where the neuron was corrected, and otherwise 0

    @cached_property
    def _support(self) -> tuple[Matrix, Array]:
        rows, places = np.unique(self.rows, return_inverse=True)
        return self.X[rows], places

    def model(self, combine: str, shown: int) -> KernelModel:
        """The model after this many rows had been shown."""
        (support, places), count = self._support, np.searchsorted(self.steps, shown)
        places, steps, signs = places[:count], self.steps[:count], self.signs[:count].astype(np.float64)
        if combine == "vote":
            votes = np.zeros_like(signs)
            for neuron, own in enumerate(signs.T != 0):
                votes[own, neuron] = np.diff(steps[own], append=shown)  # it lasts until the next mistake
            return KernelModel(self.kernel, support, places, signs, votes)
        if combine == "average":
            signs *= ((shown - steps) / shown)[:, None]  # a mistake is part of every later perceptron
        terms, term_of_mistake = np.unique(places, return_inverse=True)
        weights = np.zeros((len(terms), signs.shape[1]))
        np.add.at(weights, term_of_mistake, signs)
        return KernelModel(self.kernel, support, terms, weights)

    def moments(self, combine: str) -> list[Moment[KernelModel]]:
        count = len(self.steps)
        chosen = np.linspace(0, count - 1, min(count, MAX_MOMENTS)).round().astype(int)
        return [
            Moment(self.model(combine, step + 1), step // self.X.shape[0] + 1, mistake=place + 1)
            for place, step in zip(chosen.tolist(), self.steps[chosen].tolist(), strict=True)
        ]


def train_kernel(
    X: Matrix,
    labels: Array,
    classes: int,
    *,
    kernel: str = "rbf",
    degree: int = 3,
    gamma: float | str = "scale",
    coef0: float = 1.0,
    epochs: int = 10,
    combine: str = "average",
    seed: int = 0,
    record: bool = False,
    progress: Callable[[int], object] | None = None,
) -> FitResult[KernelModel]:
    """Learn one neuron for two classes, or one a class. `progress` is told the size of each block done."""
    one_of(*COMBINATIONS).check(combine=combine)
    whole_number(1, MAX_EPOCHS).check(epochs=epochs)
    WHOLE.check(seed=seed)
    BOOL.check(record=record)
    (FUNCTION | NONE).check(progress=progress)
    rows, epochs = X.shape[0], int(epochs)
    mistakes = find_mistakes(
        X, labels, classes, kernel_for(X, kernel, degree, gamma, coef0), epochs, seed, progress
    )
    # After an epoch with no mistakes nothing changes, so the rest count in the average without being run.
    model = mistakes.model(combine, epochs * rows)
    by_epoch = np.bincount(mistakes.steps // rows, minlength=epochs)
    run = np.count_nonzero(by_epoch) + 1
    # The last perceptron being right on every row does not make an average or a vote so.
    separated = run <= epochs and (combine == "last" or _is_always_right(model, X, labels))
    moments = mistakes.moments(combine) if record else ()
    if separated:
        return FitResult(model, "separated", by_epoch[:run], moments=moments)
    return FitResult(model, "max_iter", by_epoch, moments=moments)


def find_mistakes(
    X: Matrix,
    labels: Array,
    classes: int,
    kernel: Kernel,
    epochs: int,
    seed: int,
    progress: Callable[[int], object] | None = None,
) -> Mistakes:
    """Run the perceptron rule until the epochs are up, or one has no mistakes."""
    order, size = np.random.default_rng(int(seed) % 2**64).permutation(X.shape[0]), rows_at_once(X)
    wanted = np.where(targets(labels[order], neuron_count(classes)), np.int8(1), np.int8(-1))
    scores = np.zeros(wanted.shape)
    # By position in the order: the correction made at the latest visit, which is all that a block has
    # not yet added when it comes round.
    latest, was_wrong = np.zeros_like(wanted), np.zeros(len(order), bool)
    steps, signs = [], []
    with strip_workers() as in_strips:
        for epoch in range(epochs):
            for first in range(0, len(order), size):
                block = slice(first, first + size)
                rows, news = X[order[block]], np.flatnonzero(was_wrong)
                unseen = KernelModel(kernel, X, order[news], latest[news].astype(np.float64))
                scores[block] += unseen.block_scores(rows, in_strips)
                latest[block] = _corrections(kernel, rows, wanted[block], scores[block])
                was_wrong[block] = latest[block].any(axis=1)
                if progress:
                    progress(rows.shape[0])
            wrong = np.flatnonzero(was_wrong)
            steps.append(epoch * len(order) + wrong)
            signs.append(latest[wrong])
            if not len(wrong):
                break
    all_steps = np.concatenate(steps)
    return Mistakes(X, kernel, all_steps, order[all_steps % len(order)], np.concatenate(signs))


def _corrections(kernel: Kernel, rows: Matrix, wanted: Array, scores: Array) -> Array:
    """Go through a block in order, from one mistake to the next. A score of 0 is a mistake."""
    signs, scores, wanted = np.zeros_like(wanted), scores.T.copy(), wanted.T.astype(np.float64, order="C")
    values = kernel.against(rows)
    alike: dict[int, Array] = {}
    start = 0
    while len(ahead := start + np.flatnonzero((scores[:, start:] * wanted[:, start:] <= 0).any(axis=0))):
        row = int(ahead[0])
        if row not in alike:
            suspects = [place for place in ahead[:SUSPECTS].tolist() if place not in alike]
            alike.update(zip(suspects, values(rows[suspects]), strict=True))
        for neuron in np.flatnonzero(scores[:, row] * wanted[:, row] <= 0):
            signs[row, neuron] = wanted[neuron, row]
            scores[neuron] += wanted[neuron, row] * alike[row]
        start = row + 1
    if not np.isfinite(scores).all():
        raise InputError("The kernel's values overflowed. Scale the data down, or lower gamma or the degree.")
    return signs


def _is_always_right(model: KernelModel, X: Matrix, labels: Array) -> bool:
    blocks = (slice(first, first + ROWS_AT_ONCE) for first in range(0, len(labels), ROWS_AT_ONCE))
    return all(np.array_equal(winners(model.scores(X[block])), labels[block]) for block in blocks)
