"""The perceptron rule for sequences (Collins 2002), and the Viterbi algorithm that gives its output.

Each tag has a neuron, and they answer jointly, as in `perceptron.py`. Only the output is new: a token's
neurons also have a weight for each tag that the token before might have, so y is chosen for a whole sentence
at once, as the sequence of tags with the highest total score. The correction is still Δw = η(t − y)x.

X has a row for each token. The weights have a row for each tag, and a column for each feature of X and
then for each previous tag.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.reporter import progress
from rosenblatt.engine.epochs import run_epochs
from rosenblatt.engine.jit import Compiled, inlined
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.perceptron import Counters, Neurons, Rule, Trace, add_to_sums, correct
from rosenblatt.engine.rows import Rows, entry, prefetch_weights, span
from rosenblatt.engine.run import Limits
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping


class Sequences(NamedTuple):
    X: Rows
    starts: Array  # the first row of each sentence, and then the number of rows


@inlined
def score_tokens(X: Rows, first: int, length: int, weights: Array, biases: Array, scores: Array) -> None:
    """scores[i, k] = w_k · x + b_k, for token i of the sentence that starts at row `first`."""
    for i in range(length):
        if i + 1 < length:
            prefetch_weights(X, first + i + 1, weights, 0, len(biases))
        for k in range(len(biases)):
            scores[i, k] = biases[k]
        start, stop = span(X, first + i)
        for place in range(start, stop):
            j, x = entry(X, first + i, place)
            for k in range(len(biases)):  # A feature's weights are adjacent, so this is a vector addition.
                scores[i, k] += weights[k, j] * x


@inlined
def first_highest(scores: Array) -> int:
    leader, lead = 0, scores[0]
    for k in range(len(scores)):
        if scores[k] > lead:
            leader, lead = k, scores[k]
    return leader


@inlined
def highest(transitions: Array) -> Any:
    ceiling = transitions[0, 0]
    for p in range(len(transitions)):
        ceiling = max(ceiling, transitions[p, first_highest(transitions[p])])
    return ceiling


@inlined
def viterbi(scores: Array, transitions: Array, ceiling: float, path: Array) -> None:
    """Fill `path` with the best sequence of tags. Tag k after tag p adds transitions[p, k] to the score.

    Going forwards, scores[i, k] becomes the score of the best sequence that ends with tag k at token i.
    Going backwards, each tag is the one from which the next was reached. No transition exceeds `ceiling`.
    """
    length, tags = len(path), len(transitions)
    best = scores[length]  # a spare row: the best way to reach each tag
    for i in range(1, length):
        leader, worst = first_highest(scores[i - 1]), np.float32(np.inf)
        for k in range(tags):
            best[k] = scores[i - 1, leader] + transitions[leader, k]
            worst = min(worst, best[k])
        for p in range(tags):
            before = scores[i - 1, p]
            if p != leader and before + ceiling > worst:  # Most tags are too far behind to lead anywhere.
                for k in range(tags):
                    best[k] = max(best[k], before + transitions[p, k])
        for k in range(tags):
            scores[i, k] += best[k]
    path[length - 1] = first_highest(scores[length - 1])
    for i in range(length - 2, -1, -1):
        for p in range(tags):
            best[p] = scores[i, p] + transitions[p, np.uint32(path[i + 1])]
        path[i] = first_highest(best)


@Compiled
def apply_rule(
    sequences: Sequences, tags: Array, order: Array, rule: Rule, neurons: Neurons, transitions: Array,
    steps: float, scores: Array, path: Array, updates: Array,
) -> None:  # fmt: skip
    """Show the sentences in `order`, and correct the neurons wherever the output y is not the target t."""
    X, starts = sequences
    weights, biases, weight_sums, bias_sums, _ = neurons
    previous_tags = weights.shape[1] - len(biases)  # the first of their columns
    ceiling = highest(transitions)
    for step in range(len(order)):
        first, last = starts[order[step]], starts[order[step] + 1]
        t, y = tags[first:last], path[: last - first]
        score_tokens(X, first, len(t), weights, biases, scores)
        for i in range(len(t)):
            scores[i, t[i]] -= rule.margin  # The target must lead by a margin for each tag that differs.
        viterbi(scores, transitions, ceiling, y)

        counters = Counters(steps + step, 1.0, steps + step, 0.0)
        for i in range(len(t)):
            for sequence, error in ((t, 1.0), (y, -1.0)):  # t − y is 1 for the target, and −1 for the output
                k = sequence[i]
                if t[i] != y[i]:
                    correct(X, first + i, weights, biases, k, rule.rate, error, 1.0, 1.0)
                    add_to_sums(X, first + i, weight_sums, bias_sums, k, rule.rate * error, rule, counters)
                    updates[step] = True
                if i > 0 and (t[i] != y[i] or t[i - 1] != y[i - 1]):
                    j = previous_tags + sequence[i - 1]  # this feature's x is 1
                    weights[k, j] += rule.rate * error
                    ceiling = max(ceiling, weights[k, j])
                    if weight_sums is not None:
                        weight_sums[k, j] += counters.steps * rule.rate * error


@Compiled
def decode(
    X: Rows, starts: Array, weights: Array, biases: Array, transitions: Array, ends: Array,
    scores: Array, tags: Array,
) -> None:  # fmt: skip
    """Fill `tags` with each sentence's best. The rows of `ends` add to the first and last tokens' scores."""
    ceiling = highest(transitions)
    for sentence in range(len(starts) - 1):
        first, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        if length:
            score_tokens(X, first, length, weights, biases, scores)
            for k in range(len(biases)):
                scores[0, k] += ends[0, k]
                scores[length - 1, k] += ends[1, k]
            viterbi(scores, transitions, ceiling, tags[first : first + length])


def transitions_of(weights: Array) -> Array:
    """A view of the weights of the previous tag, as previous tags × tags."""
    return weights.T[-len(weights) :]


@dataclass
class SequenceRun:
    """Tagged sentences and the state that learns from them, as `run_epochs` takes them."""

    sequences: Sequences
    tags: Array
    rule: Rule
    state: State
    steps: int = 0  # sentences shown so far

    @property
    def epoch_length(self) -> int:
        return len(self.sequences.starts) - 1

    def take_steps(self, steps: int) -> Trace:
        """Take one epoch. A sentence that is corrected counts as a mistake, even if only by the margin."""
        state, count = self.state, len(self.state.biases)
        order = epoch_orders("shuffle", steps, state.seed, state.epochs, 1)
        longest = np.diff(self.sequences.starts).max()
        scores, path = np.empty((longest + 1, count), np.float32), np.empty(longest, np.int32)
        updates = np.zeros(steps, np.bool_)
        # Short calls keep Ctrl-C working.
        per_call = max(1, int(Limits().work_per_call * steps / (len(self.tags) * count * (count + 100))))
        for done in range(0, steps, per_call):
            part = slice(done, done + per_call)
            apply_rule.machine_code(
                self.sequences, self.tags, order[part], self.rule, state.neurons,
                transitions_of(state.weights), float(self.steps + done), scores, path, updates[part],
            )  # fmt: skip
            progress("Training", len(order[part]))
        self.steps += steps
        state.epochs += 1
        state.counters = Counters(steps=self.steps, scale_sum=self.steps)
        return Trace(updates, updates, scores)

    def is_separated_by(self, model: Any) -> bool:
        """Training takes every epoch, since the average improves even after the last update."""
        return False


def train_sequences(
    sequences: Sequences, tags: Array, start: Linear, margin: float, epochs: int, seed: int
) -> Linear:
    """The averaged weights. `start`, whose weights are float32 in Fortran order, is changed in place."""
    state = State(Neurons(start.weights, start.biases), seed=seed)
    state.prepare(average=True, l1=False)
    run = SequenceRun(sequences, tags, Rule(margin=margin, joint=True), state)
    return run_epochs(run, Stopping(epochs * run.epoch_length, when_clean=False), "average").model
