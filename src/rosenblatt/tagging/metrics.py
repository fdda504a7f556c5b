"""Measuring a tagger: accuracy on tokens, and precision, recall and F1 on spans as conlleval counts them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from rosenblatt.base.errors import InputError
from rosenblatt.base.text import count, percent
from rosenblatt.show.layout import Figure, Figures, Section, Table, as_text

SPAN_TAG = re.compile(r"O|[BIES](-.+)?")
MOST_CONFUSIONS, MOST_FEATURES, MOST_TAGS = 8, 3, 50


class Span(NamedTuple):
    """The tokens `start:end` of a sentence."""

    type: str
    start: int
    end: int


def scheme_of(tags: Iterable[Sequence[str]]) -> str | None:
    """How these sentences' tags mark spans: "BIO", "IOB1" or "BIOES". None if they do not."""
    pairs = Counter(chain.from_iterable(pairwise(["O", *sentence]) for sentence in tags))
    names = {tag for _, tag in pairs}
    prefixes = {tag[:1] for tag in names}
    if not all(map(SPAN_TAG.fullmatch, names)) or not prefixes & {"B", "I"}:
        return None
    if prefixes & {"E", "S"}:
        return "BIOES"
    # A few slips do not change the scheme, so go by how most spans open.
    openings = Counter[str]()
    for (before, tag), times in pairs.items():
        if before == "O" or before[1:] != tag[1:]:
            openings[tag[0]] += times
    return "IOB1" if openings["I"] > openings["B"] else "BIO"


def spans(tags: Sequence[str]) -> list[Span]:
    """The spans of one sentence. As in conlleval, a tag that cannot continue a span opens one."""
    found: list[Span] = []
    for index, (before, tag) in enumerate(pairwise(["O", *tags])):
        if tag[0] in "IE" and before[0] in "BI" and before[1:] == tag[1:]:
            found[-1] = found[-1]._replace(end=index + 1)
        elif tag != "O":
            found.append(Span(tag[2:], index, index + 1))
    return found


class Matches(NamedTuple):
    """How many spans are true, how many were predicted, and how many are both."""

    true: int
    predicted: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.true + self.predicted, 1)


def match_spans(true: Iterable[list[Span]], predicted: Iterable[list[Span]]) -> dict[str, Matches]:
    """The counts for each type. A span is right only if its type and both its ends are."""
    wanted, given, right = Counter[str](), Counter[str](), Counter[str]()
    for ours, theirs in zip(predicted, true, strict=True):
        wanted.update(span.type for span in theirs)
        given.update(span.type for span in ours)
        right.update(span.type for span in set(ours) & set(theirs))
    return {kind: Matches(wanted[kind], given[kind], right[kind]) for kind in sorted(wanted | given)}


@dataclass(frozen=True, repr=False)
class Evaluation:
    """How a tagger or segmenter did. Measures are shares of 1, or None where they do not apply."""

    sentences: int
    tokens: int
    accuracy: float  # For a segmenter, it is that of the decisions to start a word or not.
    baseline: float | None = None  # the accuracy of giving each word its commonest tag in training
    unseen: int = 0  # tokens whose word was not in training
    unseen_accuracy: float | None = None
    unseen_baseline: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    by_type: dict[str, Matches] = field(default_factory=dict)
    confusions: list[tuple[str, str, int]] = field(default_factory=list)  # true, predicted, times
    strongest_features: dict[str, list[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return as_text(self.sections())

    def sections(self) -> list[Section]:
        def beside(baseline: float | None) -> str:
            return "" if baseline is None else f"each word's commonest tag gives {percent(baseline)}"

        figures = [Figure("Accuracy", percent(self.accuracy), beside(self.baseline))]
        if self.unseen:
            name = f"On {count(self.unseen, 'unseen word')}"
            figures.append(Figure(name, percent(self.unseen_accuracy), beside(self.unseen_baseline)))
        measures = {"Precision": self.precision, "Recall": self.recall, "F1": self.f1}
        figures += [Figure(name, percent(share)) for name, share in measures.items() if share is not None]
        types = [
            [kind, *map(percent, (found.precision, found.recall, found.f1)), f"{found.true:,}"]
            for kind, found in self.by_type.items()
        ]
        confusions = [[f"{true} as {ours}", f"{times:,}"] for true, ours, times in self.confusions]
        features = [Figure(tag, "", ", ".join(names)) for tag, names in self.strongest_features.items()]
        tested = f"Tested on {count(self.sentences, 'sentence')}, {count(self.tokens, 'token')}"
        by_type = Table(["type", "precision", "recall", "F1", "true spans"], types)
        return [
            Section(tested, [Figures(figures)]),
            Section("Whole spans", [by_type] if types else []),
            Section("Commonest confusions", [Table(["", "times"], confusions)] if confusions else []),
            Section("Strongest features", [Figures(features[:MOST_TAGS])] if features else []),
        ]


def evaluate(tagger: Any, sentences: Iterable[Iterable[Any]], tags: Iterable[Iterable[str]]) -> Evaluation:
    """Measure a tagger on tagged sentences."""
    tokens, true = [list(sentence) for sentence in sentences], [list(sentence) for sentence in tags]
    predicted = tagger.predict(tokens)
    pairs = list(zip(chain(*true), chain(*predicted), strict=True))
    if not pairs:
        raise InputError("There are no tokens to test on.")
    mistakes = Counter(pair for pair in pairs if pair[0] != pair[1])
    return Evaluation(
        len(tokens),
        len(pairs),
        accuracy=1 - mistakes.total() / len(pairs),
        confusions=[(*pair, times) for pair, times in mistakes.most_common(MOST_CONFUSIONS)],
        **_span_measures(true, predicted),
    )


def evaluate_words(segmenter: Any, sentences: Iterable[Iterable[str]]) -> Evaluation:
    """Measure a segmenter on sentences of words. A word is right only if both its ends are."""
    true = [" ".join(words).split() for words in sentences]
    if not any(true):
        raise InputError("There are no words to test on.")
    predicted = segmenter.predict(["".join(words) for words in true])
    theirs, ours = (list(map(_word_spans, found)) for found in (true, predicted))
    words = match_spans(theirs, ours)[""]
    wrong = sum(len({s.end for s in a} ^ {s.end for s in b}) for a, b in zip(theirs, ours, strict=True))
    gaps = sum(found[-1].end - 1 for found in theirs if found)
    return Evaluation(len(true), words.true, 1 - wrong / max(gaps, 1), **_shares(words))


def _word_spans(words: list[str]) -> list[Span]:
    return [Span("", *ends) for ends in pairwise(accumulate(map(len, words), initial=0))]


def _span_measures(true: list[list[str]], predicted: list[list[str]]) -> dict[str, Any]:
    if not scheme_of(true + predicted):
        return {}
    by_type = match_spans(map(spans, true), map(spans, predicted))
    return {"by_type": by_type, **_shares(Matches(*map(sum, zip(*by_type.values(), strict=True))))}


def _shares(found: Matches) -> dict[str, Any]:
    return {"precision": found.precision, "recall": found.recall, "f1": found.f1}
