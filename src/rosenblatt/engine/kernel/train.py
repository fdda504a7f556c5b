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
from rosenblatt.engine.blas import row_slices, strip_workers
from rosenblatt.engine.kernel.functions import DEFAULT_SIZES, BlockSizes, Kernel, kernel_for
from rosenblatt.engine.kernel.model import KernelModel

COMBINATIONS = ("average", "vote", "last")
MAX_EPOCHS = 1_000_000
MAX_MOMENTS = 60
# Rows that look wrong now will mostly be wrong in their turn, so this many share one matrix product.
LOOKAHEAD = 64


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
    sizes: BlockSizes = DEFAULT_SIZES,
) -> FitResult[KernelModel]:
    """Learn one neuron for two classes, or one a class. `progress` is told the size of each block done."""
    one_of(*COMBINATIONS).check(combine=combine)
    whole_number(1, MAX_EPOCHS).check(epochs=epochs)
    WHOLE.check(seed=seed)
    BOOL.check(record=record)
    (FUNCTION | NONE).check(progress=progress)
    rows, epochs = X.shape[0], int(epochs)
    function = kernel_for(X, kernel, degree, gamma, coef0, sizes)
    mistakes = find_mistakes(X, labels, classes, function, epochs, seed, progress)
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
    order = np.random.default_rng(int(seed) % 2**64).permutation(X.shape[0])
    truth = np.where(targets(labels[order], neuron_count(classes)), np.int8(1), np.int8(-1))
    scores = np.zeros(truth.shape)
    # By position in the order: the correction made at the latest visit, which is all that a block has
    # not yet added when it comes round.
    latest, was_wrong = np.zeros_like(truth), np.zeros(len(order), bool)
    steps, signs = [], []
    with strip_workers(kernel.sizes.strip) as in_strips:
        for epoch in range(epochs):
            for block in row_slices(len(order), kernel.sizes.block_rows(X)):
                rows, recent = X[order[block]], np.flatnonzero(was_wrong)
                unseen = KernelModel(kernel, X, order[recent], latest[recent].astype(np.float64))
                scores[block] += unseen.block_scores(rows, in_strips)
                latest[block] = _corrections(kernel, rows, truth[block], scores[block])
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


def _corrections(kernel: Kernel, rows: Matrix, truth: Array, scores: Array) -> Array:
    """Go through a block in order, from one mistake to the next. A score of 0 is a mistake."""
    signs, scores, truth = np.zeros_like(truth), scores.T.copy(), truth.T.astype(np.float64, order="C")
    values = kernel.against(rows)
    gram: dict[int, Array] = {}  # the rows of the kernel matrix that have been needed
    start = 0
    while len(ahead := start + np.flatnonzero((scores[:, start:] * truth[:, start:] <= 0).any(axis=0))):
        row = int(ahead[0])
        if row not in gram:
            upcoming = [place for place in ahead[:LOOKAHEAD].tolist() if place not in gram]
            gram.update(zip(upcoming, values(rows[upcoming]), strict=True))
        for neuron in np.flatnonzero(scores[:, row] * truth[:, row] <= 0):
            signs[row, neuron] = truth[neuron, row]
            scores[neuron] += truth[neuron, row] * gram[row]
        start = row + 1
    if not np.isfinite(scores).all():
        raise InputError("The kernel's values overflowed. Scale the data down, or lower gamma or the degree.")
    return signs


def _is_always_right(model: KernelModel, X: Matrix, labels: Array) -> bool:
    blocks = row_slices(len(labels), model.kernel.sizes.rows)
    return all(np.array_equal(winners(model.scores(X[block])), labels[block]) for block in blocks)
