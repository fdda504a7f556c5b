"""`Chain`: all that a tagger has learnt, with the steps that train it and that tag with it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_TAG_WEIGHTS, MAX_TAGS
from rosenblatt.base.linear import Linear
from rosenblatt.engine.viterbi import Sequences, decode, train_sequences, transitions_of
from rosenblatt.tagging.features import Features, ones
from rosenblatt.tagging.metrics import scheme_of

BATCH_TOKENS = 2_000  # few enough for their features to stay in the processor's cache
MARGIN = 1.5  # in corrections
# A weight of up to 1 comes from a single correction. After long training such weights are noise, and most
# of the model. After short training they are all that was learnt. So the cut rises with the tokens shown.
LEAST_WEIGHTS, LONG_TRAINING = (0.05, 1.0), 1_000_000


@dataclass(frozen=True)
class Chain:
    """A linear-chain model. It never changes, so threads may share it."""

    features: Features
    tags: list[str]
    linear: Linear  # as `engine/viterbi.py` lays it out
    scheme: str | None = None  # how the tags mark spans, if they do
    word_tags: dict[str, dict[str, int]] = field(default_factory=dict)  # how often each word had each tag

    @classmethod
    def untrained(cls, features: Features) -> "Chain":
        return cls(features, [], Linear(np.zeros((0, 1), np.float32), np.zeros(0, np.float32)))

    def trained(self, sentences: list[list[Any]], tags: list[list[str]], epochs: int, seed: int) -> "Chain":
        """The model after training on these sentences, none of which is empty."""
        names = self.tags + sorted(map(str, set(chain.from_iterable(tags)).difference(self.tags)))
        if len(names) > MAX_TAGS:
            raise InputError(f"There are {len(names):,} different tags, and the limit is {MAX_TAGS:,}.")
        features = self.features.copy()
        X, correction = training_rows(features, sentences, len(names))

        weights = np.zeros((len(names), features.count + len(names)), np.float32, order="F")
        biases, old, known = np.zeros(len(names)), len(self.tags), self.features.count
        weights[:old, :known], biases[:old] = self.linear.weights[:, :known], self.linear.biases
        transitions_of(weights)[:old, :old] = self.linear.weights[:, known:].T

        number_of = {name: number for number, name in enumerate(names)}
        targets = np.fromiter(map(number_of.__getitem__, chain.from_iterable(tags)), np.int32)
        margin = MARGIN * (1 + correction)  # The 1 is the bias's.
        sequences = Sequences(X, starts_of(sentences))
        linear = train_sequences(sequences, targets, Linear(weights, biases), margin, epochs, seed)
        del weights, sequences, X
        scheme, word_tags = self._scheme(tags, names), self._word_tags(sentences, tags)
        return Chain(features, names, pruned(features, linear, len(targets) * epochs), scheme, word_tags)

    def _scheme(self, tags: list[list[str]], names: list[str]) -> str | None:
        scheme = scheme_of([names]) and scheme_of([*tags, self.tags])  # The first is a quick test.
        # A few more sentences cannot tell IOB1 from BIO.
        return self.scheme if {scheme, self.scheme} == {"BIO", "IOB1"} else scheme

    def _word_tags(self, sentences: list[list[Any]], tags: list[list[str]]) -> dict[str, dict[str, int]]:
        if self.features.kind == "own":
            return {}
        counts = {word: dict(times) for word, times in self.word_tags.items()}
        pairs = Counter(zip(chain.from_iterable(sentences), chain.from_iterable(tags), strict=True))
        for (token, tag), number in pairs.items():
            times = counts.setdefault(str(token if isinstance(token, str) else token[0]), {})
            times[str(tag)] = times.get(tag, 0) + number
        return counts

    def tag(self, sentences: list[list[Any]]) -> list[list[str]]:
        """The best tags for a batch of sentences."""
        starts, (transitions, ends) = starts_of(sentences), self._constraints
        tokens = list(chain.from_iterable(sentences))
        if not tokens:
            return [[] for _ in sentences]
        scores = np.empty((max(map(len, sentences)) + 1, len(self.tags)), np.float32)
        X, path = self.features.rows(tokens, starts), np.empty(len(tokens), np.int32)
        decode.machine_code(
            X, starts, self.linear.weights, self.linear.biases, transitions, ends, scores, path
        )
        tags = list(map(self.tags.__getitem__, path.tolist()))
        return [tags[first:last] for first, last in pairwise(starts.tolist())]

    @cached_property
    def _constraints(self) -> tuple[Array, Array]:
        """The scores of transitions, and of starting and ending a sentence: −∞ where a span would break."""
        tags = [*self.tags, "O"]  # Beyond the sentence there is no span.
        allowed = [[may_follow(before, tag, self.scheme) for tag in tags] for before in tags]
        costs = np.where(allowed, np.float32(0), np.float32(-np.inf))
        ends = np.array([costs[-1, :-1], costs[:-1, -1]])
        return transitions_of(self.linear.weights) + costs[:-1, :-1], ends


def may_follow(before: str, tag: str, scheme: str | None) -> bool:
    """Whether one tag may follow another. Each is O, or a letter for its place in a span and then a type."""
    if scheme is None:
        return True
    span_is_open, same_type = before[0] in "BI", before[1:] == tag[1:]
    continues = tag[0] == "B" if scheme == "IOB1" else tag[0] in "IE"  # IOB1's B only parts two spans.
    if continues:
        return span_is_open and same_type
    return not (span_is_open and scheme == "BIOES")


def starts_of(sentences: list[list[Any]]) -> Array:
    return np.array([0, *accumulate(map(len, sentences))])


def batches(sentences: Any) -> Iterator[list[list[Any]]]:
    batch, tokens = [], 0
    for sentence in sentences:
        batch.append(sentence)
        tokens += len(sentence)
        if tokens >= BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def training_rows(features: Features, sentences: list[list[Any]], tags: int) -> tuple[Any, float]:
    """The tokens as a CSR matrix, and their mean x·x, which is what a correction adds to a score."""
    parts = []
    for batch in batches(sentences):
        parts.append(features.rows(list(chain.from_iterable(batch)), starts_of(batch), grow=True))
        if features.count * tags > MAX_TAG_WEIGHTS:
            raise InputError(
                f"{tags:,} tags and over {features.count:,} features need more than the limit of "
                f"{MAX_TAG_WEIGHTS:,} weights. Train on fewer sentences, columns or tags."
            )
    values, numbers, starts = zip(*parts, strict=True)
    row_starts = np.concatenate([[0], *map(np.diff, starts)]).cumsum()
    x = np.concatenate(values) if features.kind == "own" else ones(row_starts[-1])
    squares = sum(np.square(part).sum(dtype=float) for part in values)
    return (x, np.concatenate(numbers), row_starts), squares / (len(row_starts) - 1)


def pruned(features: Features, linear: Linear, tokens_shown: int) -> Linear:
    """Only the weights that matter. The features that are left with none are dropped."""
    least = float(np.interp(tokens_shown, (0, LONG_TRAINING), LEAST_WEIGHTS))
    if features.kind == "own":  # These may have any scale, so all their weights stay.
        least = 0
    by_feature = linear.weights.T[: features.count]
    kept = np.flatnonzero(((by_feature > least) | (by_feature < -least)).any(axis=1))
    features.keep(features.keys[kept], len(kept))
    weights = by_feature[np.append(0, kept)]
    if least:
        weights = weights.round(1) * (abs(weights) > least)
    weights = np.concatenate([weights, transitions_of(linear.weights)]).T
    return Linear(weights, linear.biases.astype(np.float32))
