"""Measuring a tagger: accuracy on tokens, and precision, recall and F1 on spans as conlleval counts them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import accumulate, chain, pairwise
from statistics import fmean, mode
from typing import Any, NamedTuple

from rosenblatt.base.errors import InputError
from rosenblatt.base.text import count, percent, printable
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
    has_spans = prefixes & {"B", "I"} or any("-" in tag for tag in names)  # A lone S or E may mean anything.
    if not has_spans or not all(map(SPAN_TAG.fullmatch, names)):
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

    def summary(self) -> dict[str, Any]:
        """Everything as plain values, as `--json` gives it."""
        by_type = {kind: found._asdict() | _shares(found) for kind, found in self.by_type.items()}
        return asdict(self) | {"by_type": by_type}

    def sections(self) -> list[Section]:
        is_segmenter = self.f1 is not None and not self.by_type
        remark = "on whether a word ends after each character; the rest are on whole words" * is_segmenter
        if self.baseline is not None:
            remark = f"each word's commonest tag gives {percent(self.baseline)}"
        figures = [Figure("Accuracy", percent(self.accuracy), remark)]
        if self.unseen:
            name = f"On {count(self.unseen, 'unseen word')}"
            remark = f"the tag that most words have gives {percent(self.unseen_baseline)}"
            figures.append(Figure(name, percent(self.unseen_accuracy), remark))
        measures = {"Precision": self.precision, "Recall": self.recall, "F1": self.f1}
        figures += [Figure(name, percent(share)) for name, share in measures.items() if share is not None]
        types = [
            [kind, *map(percent, (found.precision, found.recall, found.f1)), f"{found.true:,}"]
            for kind, found in self.by_type.items()
        ]
        confusions = [[f"{true} as {ours}", f"{times:,}"] for true, ours, times in self.confusions]
        features = [
            Figure(tag, "", printable(",  ".join(names), 100))
            for tag, names in self.strongest_features.items()
        ]
        tested = f"Tested on {count(self.sentences, 'sentence')}, {count(self.tokens, 'token')}"
        cut = f", for {MOST_TAGS} of {len(features)} tags" if len(features) > MOST_TAGS else ""
        by_type = Table(["type", "precision", "recall", "F1", "true spans"], types)
        return [
            Section(tested, [Figures(figures)]),
            Section("Whole spans", [by_type] if types else []),
            Section("Commonest confusions", [Table(["", "times"], confusions)] if confusions else []),
            Section(f"Strongest features{cut}", [Figures(features[:MOST_TAGS])] if features else []),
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
        strongest_features=tagger.strongest_features(MOST_FEATURES),
        **_span_measures(true, predicted),
        **(_word_measures(tagger.commonest_tags, list(chain(*tokens)), pairs) if tagger.columns else {}),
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


def _word_measures(
    commonest: dict[str, str], tokens: list[Any], pairs: list[tuple[str, str]]
) -> dict[str, Any]:
    """The baseline, and the measures on unseen words, for which it guesses the tag of most words."""
    words = [token if isinstance(token, str) else token[0] for token in tokens]
    guess = mode(commonest.values() or [""])
    guessed = [commonest.get(word, guess) == true for word, (true, _) in zip(words, pairs, strict=True)]
    unseen = [pair for word, pair in zip(words, pairs, strict=True) if word not in commonest]
    return {
        "baseline": fmean(guessed),
        "unseen": len(unseen),
        "unseen_accuracy": fmean(true == ours for true, ours in unseen) if unseen else None,
        "unseen_baseline": fmean(true == guess for true, _ in unseen) if unseen else None,
    }


def _span_measures(true: list[list[str]], predicted: list[list[str]]) -> dict[str, Any]:
    if not scheme_of(true + predicted):
        return {}
    by_type = match_spans(map(spans, true), map(spans, predicted))
    return {"by_type": by_type, **_shares(Matches(*map(sum, zip(*by_type.values(), strict=True))))}


def _shares(found: Matches) -> dict[str, Any]:
    return {"precision": found.precision, "recall": found.recall, "f1": found.f1}
