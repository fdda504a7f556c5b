"""From files to a tested tagger or segmenter: what `tag train` and `tag evaluate` do."""

import os
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rosenblatt.base.checks import BOOL, NONE, Allowed, is_number, listed, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_format, check_outputs, update_guard
from rosenblatt.base.json_file import TAGGER_FORMAT, JsonFile
from rosenblatt.base.reporter import note, option, separately, warn
from rosenblatt.base.text import count, percent, quoted
from rosenblatt.tagging.conll import FOR_A_TABLE, Corpus, read_corpus, read_words
from rosenblatt.tagging.metrics import SPAN_TAG, Evaluation
from rosenblatt.tagging.segmenter import Segmenter, read_tagger
from rosenblatt.tagging.tagger import Tagger

Paths = PathLike | Sequence[PathLike]

HOLDOUT, FEWEST_TO_HOLD_OUT = 0.2, 100
PASSAGES = 50
SHARE = Allowed("a share from 0, and below 1", lambda value: is_number(value) and 0 <= value < 1)


@dataclass(frozen=True, repr=False)
class TaggerTraining:
    """A trained model, how much it learnt from, and how it did on other sentences."""

    model: Tagger | Segmenter
    sentences: int
    tokens: int
    test: Evaluation | None

    def __repr__(self) -> str:
        learnt = f"Learnt from {count(self.sentences, 'sentence')}, {count(self.tokens, 'token')}."
        untested = f"Not tested. To measure it, give {option('test')} or {option('holdout')}."
        return f"{learnt}\n\n{self.test or untested}"


def train_tagger(
    data: Paths,
    label: str | int | None = None,
    *,
    test: PathLike | None = None,
    holdout: float | None = None,
    segment: bool = False,
    words_only: bool = False,
    start: Tagger | Segmenter | PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    layout: str | None = None,
    encoding: str | None = None,
) -> TaggerTraining:
    """Train and test a tagger or segmenter, as `rosenblatt tag train` does. Its `--from` is `start`.

    Examples
    --------
    >>> import rosenblatt
    >>> trained = rosenblatt.train_tagger("names")
    >>> trained.model.predict_one(["Alice", "lives", "in", "Paris", "."])
    ['B-PER', 'O', 'O', 'B-LOC', 'O']
    """
    BOOL.check(segment=segment, words_only=words_only)
    (whole_number(1) | NONE).check(epochs=epochs)
    whole_number(0).check(seed=seed)
    (SHARE | NONE).check(holdout=holdout)
    if test is not None and holdout:
        raise InputError(f"Give {option('test')} or {option('holdout')}, not both.")
    check_outputs([*listed(data), *listed(test)], out=out)
    check_format(out, "json")
    guard = None if start is None else update_guard(out)  # It must see the file before `start` is loaded.
    old = None if start is None else open_tagger(start)
    if segment and isinstance(old, Tagger):
        raise InputError(f"{option('segment')} cannot go on from a tagger. Leave out {option('start')}.")
    model = _to_train(old, segment, epochs, seed)

    columns = 1 if words_only else None
    if isinstance(old, Tagger):
        label, columns = old.label if label is None else label, old.columns
        if words_only and columns != 1:
            raise InputError(f"The old tagger reads {columns} columns, so leave out {option('words_only')}.")
    corpus = _read(model, data, label, columns, layout, encoding)
    if old is None and len(corpus.sentences) == 1:
        raise InputError(f"There is only one sentence. In columns, a blank line ends each. {FOR_A_TABLE}")
    if test is not None:
        tested = _read(model, test, label, corpus.columns, layout, encoding)
    else:
        # Sentences that are given to an old model are usually corrections, and it should learn them all.
        is_usual = old is None and len(corpus.sentences) >= FEWEST_TO_HOLD_OUT
        corpus, tested = hold_out(corpus, HOLDOUT * is_usual if holdout is None else holdout, seed)
    _warn_of_copies(corpus, tested)

    if isinstance(model, Tagger):
        _check_tags(corpus)
        model.label = None if label is None else corpus.label
        model.partial_fit(corpus.sentences, corpus.tags)
    else:
        model.partial_fit(corpus.sentences)
    if out is not None:
        with separately():
            model.save(out, guard)
    tokens = sum(map(len, corpus.sentences))
    return TaggerTraining(
        model, len(corpus.sentences), tokens, _test(model, tested) if tested.sentences else None
    )


def evaluate_tagger(
    model: Tagger | Segmenter | PathLike,
    data: Paths,
    label: str | int | None = None,
    *,
    layout: str | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Measure a tagger or segmenter on a corpus's files, as `rosenblatt tag evaluate` does."""
    model, columns = open_tagger(model), None
    if isinstance(model, Tagger):
        label, columns = model.label if label is None else label, model.columns
    return _test(model, _read(model, data, label, columns, layout, encoding))


def open_tagger(model: Tagger | Segmenter | PathLike) -> Tagger | Segmenter:
    """The model, or the one in its file, if it can read a corpus."""
    if isinstance(model, str | os.PathLike):
        if (file := JsonFile(model)).format != TAGGER_FORMAT:
            raise InputError(
                f"{model}: this model is for tables. Use `rosenblatt predict` or `rosenblatt evaluate`."
            )
        model = read_tagger(file)
    if not isinstance(model, Tagger | Segmenter):
        raise InputError(f"Give a Tagger, a Segmenter or the path of one, not a {type(model).__name__}.")
    if isinstance(model, Tagger) and model.columns is None:
        raise InputError(
            "This tagger takes your own features, which a file lacks. Call its methods in Python."
        )
    return model


def hold_out(corpus: Corpus, share: float, seed: int) -> tuple[Corpus, Corpus]:
    """Split off whole passages. Neighbouring sentences share their names, so single ones would flatter."""
    size = len(corpus.sentences)
    passages = np.array_split(np.arange(size), PASSAGES)
    order = np.concatenate([passages[index] for index in np.random.default_rng(seed).permutation(PASSAGES)])
    held = min(max(round(share * size), share > 0), size - 1)
    return corpus.take(sorted(order[held:])), corpus.take(sorted(order[:held]))


def _to_train(
    old: Tagger | Segmenter | None, segment: bool, epochs: int | None, seed: int
) -> Tagger | Segmenter:
    """A new model, or a copy of the old one, so that the caller's stays as it is."""
    model = copy(old) or (Segmenter() if segment else Tagger())
    if isinstance(model, Segmenter):
        model.tagger = copy(model.tagger)
    tagger = model.tagger if isinstance(model, Segmenter) else model
    tagger.epochs, tagger.seed = int(epochs or tagger.epochs), int(seed)
    return model


def _read(
    model: Tagger | Segmenter, data: Paths, label: str | int | None, columns: int | None, layout: str | None,
    encoding: str | None,
) -> Corpus:  # fmt: skip
    """Several files as one corpus. A segmenter's has no tags."""
    if not (paths := listed(data)):
        raise InputError("Give at least one file.")
    if isinstance(model, Segmenter):
        if label is not None:
            raise InputError(f"A segmenter learns no tags, so leave out {option('label')}.")
        words = [sentence for path in paths for sentence in read_words(path, layout, encoding)]
        return Corpus(words, [[] for _ in words])
    first = read_corpus(paths[0], label, columns=columns, encoding=encoding)
    parts = [
        first,
        *(read_corpus(path, label, columns=first.columns, encoding=encoding) for path in paths[1:]),
    ]
    sentences = [sentence for part in parts for sentence in part.sentences]
    return Corpus(sentences, [tags for part in parts for tags in part.tags], first.label)


def _test(model: Tagger | Segmenter, corpus: Corpus) -> Evaluation:
    if isinstance(model, Segmenter):
        return model.evaluate(corpus.sentences)
    if unknown := sorted(set(chain(*corpus.tags)).difference(model.classes)):
        warn(f"The tagger has never learnt {quoted(unknown)}, so it gets every such token wrong.")
    return model.evaluate(corpus.sentences, corpus.tags)


def _warn_of_copies(learnt: Corpus, tested: Corpus) -> None:
    known = set(map(tuple, learnt.sentences))
    copied = sum(len(sentence) for sentence in tested.sentences if tuple(sentence) in known)
    if (share := copied / max(1, sum(map(len, tested.sentences)))) > 0.1:
        warn(f"{percent(share)} of the test is sentences that training has too, so the figures may flatter.")


def _check_tags(corpus: Corpus) -> None:
    """Say what is learnt from what, and warn of stray tags and of a column that gives the tags away."""
    tags = list(chain(*corpus.tags))
    times = Counter(tags)
    strays = [tag for tag in times if not SPAN_TAG.fullmatch(tag)]
    if strays and "O" in times and sum(times[tag] for tag in strays) < len(tags) / 4:
        warn(f"Spans are not measured, since {quoted(strays)} is not O, B-…, I-…, E-… or S-….")
    others = f" and {count(corpus.columns - 1, 'more column')}" if corpus.columns > 1 else ""
    note(f"Learning column {corpus.label}, with {count(len(times), 'tag')}, from the words{others}.")
    if others:
        note(f"Text to tag needs the same columns. For plain text, train with {option('words_only', True)}.")
    for column in range(1, corpus.columns):
        pairs = Counter(zip((token[column] for token in chain(*corpus.sentences)), tags, strict=True))
        # Each value's commonest tag comes last, so its count is the one that stays.
        right = {value: number for (value, _), number in reversed(pairs.most_common())}
        wrong, wrong_by_guessing = len(tags) - sum(right.values()), len(tags) - max(times.values())
        if wrong < wrong_by_guessing / 10 and len(right) < len(tags) / 10:
            warn(
                f"The column with {quoted(right, 3)} gives the tags away. "
                f"Unless new text will have it too, train with {option('words_only', True)}."
            )
