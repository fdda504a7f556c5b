"""`Tagger`: learns a tag for each token of a sentence, such as its part of speech or its place in a name."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, repeat
from typing import Any, Self

import numpy as np

from rosenblatt.base.checks import whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, UpdateGuard
from rosenblatt.base.limits import MAX_SENTENCE_TOKENS, MAX_TOKEN_COLUMNS
from rosenblatt.base.reporter import warn
from rosenblatt.base.text import count
from rosenblatt.engine.viterbi import transitions_of
from rosenblatt.tagging import metrics
from rosenblatt.tagging.chain import Chain, batches
from rosenblatt.tagging.features import Features, Kind, default_templates, shown
from rosenblatt.tagging.file import write_chain

Sentences = Iterable[Iterable[Any]]
Tags = Iterable[Iterable[str]]

CRFSUITE_KEYWORDS = """
algorithm all_possible_states all_possible_transitions averaging c c1 c2 calibration_candidates
calibration_eta calibration_max_trials calibration_rate calibration_samples delta epsilon error_sensitive
gamma keep_tempfiles linesearch max_iterations max_linesearch min_freq model_filename num_memories pa_type
period trainer_cls variance verbose
"""


class Tagger:
    """An averaged structured perceptron, which tags a whole sentence at once.

    A token is a word, or a tuple of a word and further columns, such as its part of speech. Those get
    built-in features. It may instead be your own features as sklearn-crfsuite takes them: a dict, or a list
    of names. If the tags mark spans, in BIO, IOB1 or BIOES, predicted spans are always well formed.

    Parameters
    ----------
    epochs : int
        How many times training goes through the sentences.
    seed : int
        Settles the order in which it does.
    **crfsuite
        The keywords of `sklearn_crfsuite.CRF` are ignored, with a warning, so that its scripts still run.

    Examples
    --------
    >>> from rosenblatt import Tagger
    >>> sentences = [["dogs", "bark"], ["the", "bark", "peels"]]
    >>> tagger = Tagger().fit(sentences, [["NOUN", "VERB"], ["DET", "NOUN", "VERB"]])
    >>> tagger.predict_one(["the", "dogs", "bark"])
    ['DET', 'NOUN', 'VERB']
    """

    def __init__(self, epochs: int = 10, seed: int = 0, **crfsuite: Any) -> None:
        if unknown := crfsuite.keys() - CRFSUITE_KEYWORDS.split():
            raise TypeError(f"Tagger() got an unexpected keyword argument {min(unknown)!r}")
        if crfsuite:
            warn(f"Tagger ignores CRFsuite's {', '.join(crfsuite)}. Its own settings are epochs and seed.")
        whole_number(1).check(epochs=epochs)
        whole_number(0).check(seed=seed)
        self.epochs, self.seed = int(epochs), int(seed)
        self.label: str | None = None  # the column of a corpus that it learnt, if one was named
        self._chain: Chain | None = None  # Training swaps it whole, so no thread sees half a model.

    def fit(self, X: Sentences, y: Tags) -> Self:
        """Learn afresh from sentences, each a list of tokens, and from a list of tags for each."""
        return self._train(None, X, y)

    def partial_fit(self, X: Sentences, y: Tags) -> Self:
        """Learn on from the present weights, for `epochs` epochs. New words and tags are welcome."""
        return self._train(self._chain, X, y)

    def _train(self, start: Chain | None, X: Sentences, y: Tags) -> Self:
        sentences, tags = checked_pairs(X, y)
        if start is None:
            kind, columns = self._kind_of(sentences)
            start = Chain.untrained(Features(kind, columns, default_templates(kind, columns)))
        try:
            self._chain = start.trained(
                [*filter(None, sentences)], [*filter(None, tags)], self.epochs, self.seed
            )
        except TypeError:
            check_tokens(sentences, start.features)
            raise
        return self

    def _kind_of(self, sentences: list[list[Any]]) -> tuple[Kind, int]:
        first = next(chain.from_iterable(sentences))
        if isinstance(first, Mapping | list):
            if all(isinstance(token, list) and len(token) == len(first) for token in chain(*sentences)):
                warn("A token that is a list is taken for names of features. For columns, give a tuple.")
            return "own", 1
        columns = max(1, len(first)) if isinstance(first, tuple) else 1
        if columns > MAX_TOKEN_COLUMNS:
            raise InputError(f"A token has {columns:,} columns, and the limit is {MAX_TOKEN_COLUMNS}.")
        return "words", columns

    def predict(self, X: Sentences) -> list[list[str]]:
        """A list of tags for each sentence."""
        model, tags = self.chain, list[list[str]]()
        for batch in batches(each_list(X, "tokens")):
            try:
                tags += model.tag(batch)
            except TypeError:
                check_tokens(batch, model.features, len(tags) + 1)
                raise
        return tags

    def predict_one(self, tokens: Iterable[Any]) -> list[str]:
        """The tags of one sentence."""
        return self.predict([tokens])[0]

    def evaluate(self, X: Sentences, y: Tags) -> "metrics.Evaluation":
        """Measure the tagger on tagged sentences. Print the result for a report."""
        return metrics.evaluate(self, *checked_pairs(X, y))

    def score(self, X: Sentences, y: Tags) -> float:
        """The share of tokens that get the right tag."""
        sentences, tags = checked_pairs(X, y)
        return float(
            np.mean([a == b for a, b in zip(chain(*self.predict(sentences)), chain(*tags), strict=True)])
        )

    def save(self, path: PathLike, guard: UpdateGuard | None = None) -> None:
        """Write the model as JSON, which `rosenblatt.load` opens."""
        write_chain(self.chain, self.epochs, self.seed, self.label, path, guard)

    @classmethod
    def of(cls, model: Chain, epochs: int, seed: int, label: str | None = None) -> Self:
        """A tagger that has learnt this already."""
        tagger = cls(epochs, seed)
        tagger._chain, tagger.label = model, label
        return tagger

    @property
    def chain(self) -> Chain:
        """All that has been learnt."""
        if self._chain is None:
            raise InputError("The model has learnt nothing yet. Call `fit` first.")
        return self._chain

    @property
    def classes(self) -> list[str]:
        """The tags."""
        return list(self.chain.tags)

    @property
    def columns(self) -> int | None:
        """How many columns a token has, the word included. None if tokens are the user's own features."""
        return None if self.chain.features.kind == "own" else self.chain.features.columns

    @property
    def scheme(self) -> str | None:
        """How the tags mark spans: "BIO", "IOB1", "BIOES" or None."""
        return self.chain.scheme

    def knows(self, word: str) -> bool:
        """Whether training saw this word."""
        return word in self.chain.word_tags

    @property
    def commonest_tags(self) -> dict[str, str]:
        """The tag that each word had most often in training."""
        return {word: max(times, key=times.__getitem__) for word, times in self.chain.word_tags.items()}

    def strongest_features(self, n: int = 5) -> dict[str, list[str]]:
        """For each tag, the names of the features that speak most for it."""
        model, strongest = self.chain, {}
        for tag, weights in zip(model.tags, model.linear.weights[:, : model.features.count], strict=True):
            positive = np.flatnonzero(weights > 0)
            strongest[tag] = model.features.names(positive[np.argsort(-weights[positive], kind="stable")[:n]])
        return strongest

    # The names that scripts for sklearn-crfsuite use.

    classes_, predict_single = classes, predict_one

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each feature and tag that has one."""
        model = self.chain
        tags, features = model.linear.weights[:, : model.features.count].nonzero()
        pairs = zip(model.features.names(features), (model.tags[tag] for tag in tags), strict=True)
        return dict(zip(pairs, model.linear.weights[tags, features].tolist(), strict=True))

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each tag and the next."""
        tags, transitions = self.chain.tags, transitions_of(self.chain.linear.weights)
        return {(tags[p], tags[k]): float(weight) for (p, k), weight in np.ndenumerate(transitions)}


def each_list(sentences: Any, items: str) -> Iterator[list[Any]]:
    """Each sentence's tokens or tags as a list. A generator is read once."""
    if type(sentences) is not list and not is_sequence(sentences):
        raise InputError(f"Give a list of {items} for each sentence, not {shown(sentences)}.")
    for number, sentence in enumerate(sentences, 1):
        if type(sentence) is not list:
            if not is_sequence(sentence):
                raise InputError(f"Sentence {number:,} must have a list of {items}, not {shown(sentence)}.")
            sentence = list(sentence)
        if len(sentence) > MAX_SENTENCE_TOKENS:
            limit = f"the limit is {MAX_SENTENCE_TOKENS:,}"
            raise InputError(f"Sentence {number:,} has {len(sentence):,} {items}, and {limit}. Split it.")
        yield sentence


def is_sequence(value: Any) -> bool:
    """Whether it gives items in order. Text would give its characters, and a data frame its columns."""
    is_frame = hasattr(value, "columns")
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set) and not is_frame


def checked_pairs(X: Sentences, y: Tags) -> tuple[list[list[Any]], list[list[str]]]:
    """The sentences and their tags as lists, with one tag for each token."""
    sentences, tags = list(each_list(X, "tokens")), list(each_list(y, "tags"))
    if len(sentences) != len(tags):
        raise InputError(
            f"There are tags for {count(len(tags), 'sentence')}, but tokens for {len(sentences):,}."
        )
    for number, (tokens, own) in enumerate(zip(sentences, tags, strict=True), 1):
        if len(tokens) != len(own):
            raise InputError(
                f"Sentence {number:,} has {count(len(tokens), 'token')} but {count(len(own), 'tag')}."
            )
        if not all(map(isinstance, own, repeat(str))) or "" in own:
            place, tag = next((i, tag) for i, tag in enumerate(own, 1) if not (isinstance(tag, str) and tag))
            raise InputError(
                f"Sentence {number:,}, token {place:,}: the tag must be some text, not {shown(tag)}."
            )
    if not any(sentences):
        raise InputError("There are no tokens. A generator can be read only once.")
    return sentences, tags


def check_tokens(sentences: list[list[Any]], features: Features, first: int = 1) -> None:
    """Name the first token that does not suit the model. This is slow, so it runs only after a failure."""
    for number, sentence in enumerate(sentences, first):
        for place, token in enumerate(sentence, 1):
            try:
                features.check(token)
            except TypeError as error:
                raise InputError(f"Sentence {number:,}, token {place:,}: {error}.") from None
