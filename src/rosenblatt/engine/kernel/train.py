"""Training the kernel perceptron of Freund and Schapire (1999).

The rows are shuffled once and cut into blocks. Each row keeps its scores, so when its block comes round
again only the mistakes made since then have to be added.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import BOOL, FUNCTION, NONE, NOT_NEGATIVE, POSITIVE, WHOLE, one_of, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import neuron_count, weights_of_rows, winners
from rosenblatt.base.result import FitResult, Moment
from rosenblatt.engine.blas import row_slices, strip_workers
from rosenblatt.engine.kernel.block import corrections
from rosenblatt.engine.kernel.functions import DEFAULT_SIZES, BlockSizes, Kernel, kernel_for
from rosenblatt.engine.kernel.model import KernelModel

COMBINATIONS = ("average", "vote", "last")
MAX_EPOCHS = 1_000_000
MAX_MOMENTS = 60
MARGIN_SAMPLE = 256  # rows


@dataclass(frozen=True)
class Mistakes:
    """Every update of a run, in order. The model at any step can be rebuilt from them."""

    X: Matrix
    kernel: Kernel
    steps: Array  # how many rows had been shown before each
    rows: Array
    signs: Array  # mistakes × neurons: +1 or −1 where the neuron was corrected, and otherwise 0
    row_weights: Array  # the weight of each one's row
    missed: Array  # whether each was a wrong answer, and not just one inside the margin

    @cached_property
    def _support(self) -> tuple[Matrix, Array]:
        rows, places = np.unique(self.rows, return_inverse=True)
        return self.X[rows], places

    def model(self, combine: str, shown: int) -> KernelModel:
        """The model after this many rows had been shown."""
        support, places = self._support
        count = np.searchsorted(self.steps, shown)
        places, steps = places[:count], self.steps[:count]
        signs = self.signs[:count] * self.row_weights[:count, None]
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
    gamma_factor: float = 1.0,
    coef0: float = 1.0,
    margin: float = 0.0,
    joint: bool = False,
    class_weights: Array | None = None,
    row_weights: Array | None = None,
    epochs: int = 10,
    combine: str = "average",
    seed: int = 0,
    record: bool = False,
    progress: Callable[[int], object] | None = None,
    sizes: BlockSizes = DEFAULT_SIZES,
) -> FitResult[KernelModel]:
    """Learn one neuron for two classes, or one per class. `progress` is told the size of each block done.

    `gamma_factor` multiplies "scale". `margin` is in units of the mean K(x, x), which is 1 for "rbf".
    With `joint`, three or more classes learn by the joint rule of `engine/perceptron.py`.
    """
    one_of(*COMBINATIONS).check(combine=combine)
    whole_number(1, MAX_EPOCHS).check(epochs=epochs)
    WHOLE.check(seed=seed)
    BOOL.check(record=record, joint=joint)
    POSITIVE.check(gamma_factor=gamma_factor)
    NOT_NEGATIVE.check(margin=margin)
    joint = bool(joint and classes > 2)
    if joint and combine == "vote":
        raise InputError("In a vote each neuron answers alone, so it cannot follow the joint rule.")
    (FUNCTION | NONE).check(progress=progress)
    rows, epochs = X.shape[0], int(epochs)
    function = kernel_for(X, kernel, degree, gamma, coef0, sizes, gamma_factor)
    weights = weights_of_rows(labels, class_weights, row_weights)
    mistakes = find_mistakes(X, labels, classes, function, epochs, seed, progress, margin, joint, weights)
    # After an epoch with no mistakes nothing changes, so the rest count in the average without being run.
    model = mistakes.model(combine, epochs * rows)
    by_epoch = np.bincount(mistakes.steps[mistakes.missed] // rows, minlength=epochs)
    epochs_run = mistakes.steps[-1] // rows + 2  # up to the first epoch with no correction
    # An average or a vote can be wrong on a row even when the last perceptron is right on all of them.
    surely_right = combine == "last" and epochs_run <= epochs
    separated = by_epoch[-1] == 0 and (surely_right or _is_always_right(model, X, labels))
    moments = mistakes.moments(combine) if record else ()
    if separated:
        return FitResult(model, "separated", by_epoch[:epochs_run], moments=moments)
    return FitResult(model, "max_iter", by_epoch, moments=moments)


def find_mistakes(
    X: Matrix,
    labels: Array,
    classes: int,
    kernel: Kernel,
    epochs: int,
    seed: int,
    progress: Callable[[int], object] | None = None,
    margin: float = 0.0,
    joint: bool = False,
    weights: Array | None = None,
) -> Mistakes:
    """Run the perceptron rule until the epochs are up, or one has no mistakes."""
    order = np.random.default_rng(int(seed) % 2**64).permutation(X.shape[0])
    labels, scores = labels[order].astype(np.intp), np.zeros((len(order), neuron_count(classes)))
    row_weights = np.ones(len(order)) if weights is None else weights[order].astype(np.float64)
    # With no margin, even a tiny kernel value can decide a sign, so the values must be precise.
    fast_kernel = replace(kernel, approximate=margin > 0)
    # `latest` is each row's correction at its latest visit. When a block comes round again, these are
    # exactly the corrections that its scores still lack.
    latest, was_wrong = np.zeros(scores.shape, np.int8), np.zeros(len(order), bool)
    missed, steps, signs, misses = was_wrong.copy(), [], [], []
    with strip_workers(kernel.sizes.strip) as in_strips:
        margin = margin * _mean_self_similarity(kernel, X[order[:MARGIN_SAMPLE]]) if margin else 0.0
        for epoch in range(epochs):
            for block in row_slices(len(order), kernel.sizes.block_rows(X)):
                rows, recent = X[order[block]], np.flatnonzero(was_wrong)
                unseen = KernelModel(
                    fast_kernel, X, order[recent], latest[recent] * row_weights[recent, None]
                )
                scores[block] += unseen.block_scores(rows, in_strips)
                latest[block], missed[block] = corrections(
                    fast_kernel, rows, labels[block], row_weights[block], scores[block], margin, joint
                )
                was_wrong[block] = latest[block].any(axis=1)
                if progress:
                    progress(rows.shape[0])
            wrong = np.flatnonzero(was_wrong)
            steps.append(epoch * len(order) + wrong)
            signs.append(latest[wrong])
            misses.append(missed[wrong])
            if not len(wrong):
                break
    all_steps = np.concatenate(steps)
    places = all_steps % len(order)
    return Mistakes(
        X,
        kernel,
        all_steps,
        order[places],
        np.concatenate(signs),
        row_weights[places],
        np.concatenate(misses),
    )


def _mean_self_similarity(kernel: Kernel, rows: Matrix) -> float:
    """The mean of K(x, x), which is how far a correction moves its own row's score."""
    return float(np.abs(kernel.against(rows)(rows).diagonal()).mean())


def _is_always_right(model: KernelModel, X: Matrix, labels: Array) -> bool:
    blocks = row_slices(len(labels), model.kernel.sizes.rows)
    return all(np.array_equal(winners(model.scores(X[block])), labels[block]) for block in blocks)
