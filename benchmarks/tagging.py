"""The tagger against CRFsuite and NLTK, on one core, with the making of features in every time.

Usage: python benchmarks/tagging.py [accuracy] [crfsuite] [tutorial] [lbfgs] [nltk] [fair] [scale]

ROSENBLATT_DATA names a folder with `tagging/NAME.train.xz` and `NAME.test.xz` for chunks, spanish and
japanese, and `tagging/ewt.train.conllu.xz` and `ewt.test.conllu.xz`.
"""

import os
import resource
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain, compress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pycrfsuite
from harness import Comparison, duration, race, report, timed

from rosenblatt.tagging.conll import read_corpus
from rosenblatt.tagging.features import Features
from rosenblatt.tagging.metrics import Matches, match_spans, scheme_of, spans
from rosenblatt.tagging.segmenter import CharacterTagger, tagged_characters
from rosenblatt.tagging.tagger import Tagger

TASKS = {
    "English UPOS": ("ewt.{}.conllu.xz", "UPOS"),
    "English XPOS": ("ewt.{}.conllu.xz", "XPOS"),
    "Chunks": ("chunks.{}.xz", None),
    "Spanish names": ("spanish.{}.xz", None),
    "Japanese names": ("japanese.{}.xz", None),
    "Japanese words": ("japanese.{}.xz", None),
}
ENGLISH, WORDS = "English UPOS", "Japanese words"
ITERATIONS = {"ap": {"max_iterations": 10}, "lbfgs": {"max_iterations": 100, "c1": 0.1, "c2": 0.1}}
FLAGS = ("upper", "title", "digit")
SCRATCH = tempfile.TemporaryDirectory()


class Tagged(NamedTuple):
    sentences: list[list[Any]]
    tags: list[list[str]]


@cache
def data(task: str, part: str) -> Tagged:
    name, label = TASKS[task]
    corpus = read_corpus(Path(os.environ.get("ROSENBLATT_DATA", ""), "tagging", name.format(part)), label)
    return Tagged(
        *(tagged_characters(corpus.sentences) if task == WORDS else (corpus.sentences, corpus.tags))
    )


def measure(task: str, predicted: list[list[str]]) -> float:
    """The F1 of spans on the test sentences, or else the accuracy on their tokens, in per cent."""
    true = data(task, "test").tags
    if not scheme_of(true):
        return 100 * np.mean([a == b for a, b in zip(chain(*true), chain(*predicted), strict=True)])
    by_type = match_spans(map(spans, true), map(spans, predicted))
    return 100 * Matches(*map(sum, zip(*by_type.values(), strict=True))).f1


def ours(task: str, seed: int = 0) -> Tagger:
    return (CharacterTagger if task == WORDS else Tagger)(seed=seed).fit(*data(task, "train"))


def tutorial_features(sentence: list[str]) -> list[dict[str, Any]]:
    """The features of sklearn-crfsuite's tutorial, made as it makes them: a dict for each token."""
    tokens = []
    for i, word in enumerate(sentence):
        features = {"bias": 1.0, "suffix3": word[-3:], "suffix2": word[-2:]}
        for place, j in (("", i), ("-1:", i - 1), ("+1:", i + 1)):
            if 0 <= j < len(sentence):
                word = sentence[j]
                features[place + "lower"], features[place + "upper"] = word.lower(), word.isupper()
                features[place + "title"], features[place + "digit"] = word.istitle(), word.isdigit()
            else:
                features[place + "end"] = True
        tokens.append(features)
    return tokens


def fast_features(sentence: list[Any]) -> list[list[str]]:
    """The same features, made faster: once for each token, as lists, and without the flags that are false."""
    cells = [(token,) if isinstance(token, str) else token for token in sentence]
    own = [
        ["lower=" + word.lower(), *compress(FLAGS, (word.isupper(), word.istitle(), word.isdigit()))]
        + [name for tag in others for name in (f"tag={tag}", f"tag2={tag[:2]}")]
        for word, *others in cells
    ]
    before = [["first"], *(["-1:" + name for name in names] for names in own[:-1])]
    after = [*(["+1:" + name for name in names] for names in own[1:]), ["last"]]
    return [
        ["bias", f"suffix3={token[0][-3:]}", f"suffix2={token[0][-2:]}", *a, *b, *c]
        for token, a, b, c in zip(cells, own, before, after, strict=True)
    ]


class Crfsuite:
    def __init__(self, task: str, algorithm: str, features: Callable[..., Any] = fast_features) -> None:
        trainer = pycrfsuite.Trainer(algorithm, ITERATIONS[algorithm], verbose=False)
        for sentence, tags in zip(*data(task, "train"), strict=True):
            trainer.append(features(sentence), tags)
        path = f"{SCRATCH.name}/{id(self)}"
        trainer.train(path)
        self.features, self.tagger = features, pycrfsuite.Tagger()
        self.tagger.open(path)

    def predict_one(self, sentence: list[Any]) -> list[str]:
        return self.tagger.tag(self.features(sentence))


class Nltk:
    def __init__(self, task: str) -> None:
        from nltk.tag import PerceptronTagger

        self.tagger = PerceptronTagger(load=False)
        self.tagger.train([list(zip(*pair, strict=True)) for pair in zip(*data(task, "train"), strict=True)])

    def predict_one(self, sentence: list[Any]) -> list[str]:
        return [tag for _, tag in self.tagger.tag(sentence)]


def one_by_one(model: Any, task: str) -> list[list[str]]:
    return list(map(model.predict_one, data(task, "test").sentences))


def training(task: str, name: str, peer: Callable[[], Any], target: float) -> tuple[Comparison, Any]:
    """The peers are slow, so each is trained once."""
    data(task, "train")
    we, they = min((timed(lambda: ours(task)) for _ in range(3)), key=lambda t: t.seconds), timed(peer)
    scores = (measure(task, one_by_one(side.result, task)) for side in (we, they))
    note = "{:.1f}% against {:.1f}%".format(*scores)
    return Comparison(f"Training, {task}, {name}", we.seconds, they.seconds, target, note=note), they.result


def tagging(name: str, peer: Any, target: float, together: bool = True) -> Comparison:
    """A tagger remembers the words that it has met, so each of our turns takes a newly trained one."""
    fresh, sentences = [ours(ENGLISH) for _ in range(4)], data(ENGLISH, "test").sentences
    unused = iter(fresh)
    we, they = race(
        lambda: next(unused).predict(sentences) if together else one_by_one(next(unused), ENGLISH),
        lambda: one_by_one(peer, ENGLISH),
    )
    case = f"{'Tagging a corpus' if together else 'One sentence a call'}, {name}"
    speed = f"{sum(map(len, sentences)) / we.seconds:,.0f} tokens a second"
    return Comparison(case, we.seconds, they.seconds, target, note=speed)


def accuracy() -> Iterator[Comparison]:
    print("| Task | Seed 0 | Seeds 0 to 4 | File |\n|---|---|---|---|")
    for task in TASKS:
        scores = [measure(task, ours(task, seed).predict(data(task, "test").sentences)) for seed in range(5)]
        ours(task).save(path := Path(SCRATCH.name, "model.json"))
        spread = f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"
        print(f"| {task} | {scores[0]:.1f} | {spread} | {path.stat().st_size / 1e6:.1f} MB |", flush=True)
    print()
    yield from ()


def crfsuite() -> Iterator[Comparison]:
    for task in TASKS:
        row, peer = training(task, "CRFsuite's perceptron", lambda task=task: Crfsuite(task, "ap"), 5)
        yield row
        if task == ENGLISH:
            yield tagging("CRFsuite", peer, 5)
            yield tagging("CRFsuite", peer, 2, together=False)


def tutorial() -> Iterator[Comparison]:
    name = "CRFsuite as in its tutorial"
    row, peer = training(ENGLISH, name, lambda: Crfsuite(ENGLISH, "ap", tutorial_features), 5)
    yield from (row, tagging(name, peer, 5), tagging(name, peer, 2, together=False))


def lbfgs() -> Iterator[Comparison]:
    yield training(ENGLISH, "CRFsuite's L-BFGS", lambda: Crfsuite(ENGLISH, "lbfgs"), 25)[0]


def nltk() -> Iterator[Comparison]:
    row, peer = training(ENGLISH, "NLTK", lambda: Nltk(ENGLISH), 25)
    yield from (row, tagging("NLTK", peer, 15))


def with_our_features(task: str, algorithm: str) -> Callable[[], Crfsuite]:
    known = ours(task).chain.features
    features = Features(known.kind, known.columns, known.templates)

    def names(sentence: list[Any]) -> list[list[str]]:
        numbers = features.rows(sentence, np.array([0, len(sentence)]), grow=True)[1]
        return [["bias", *map(str, row)] for row in numbers.reshape(len(sentence), -1).tolist()]

    return lambda: Crfsuite(task, algorithm, names)


def fair() -> Iterator[Comparison]:
    """CRFsuite with our features, which shows how much of the lead in accuracy is theirs."""
    for task in (ENGLISH, "Spanish names"):
        for algorithm, name in (("ap", "perceptron"), ("lbfgs", "L-BFGS")):
            yield training(
                task, f"CRFsuite's {name} with our features", with_our_features(task, algorithm), 1
            )[0]


def enlarged(copies: int) -> tuple[float, float]:
    """The seconds and peak gigabytes of training on copies of English, each with rare words of its own."""
    sentences, tags = data(ENGLISH, "train")
    counts = Counter(chain(*sentences))
    marks = ["", *"bcdfghjkl"][:copies]
    copied = [
        [mark + word if counts[word] <= 2 else word for word in words]
        for mark in marks
        for words in sentences
    ]
    Tagger().fit(sentences[:10], tags[:10])  # loads the machine code
    seconds = timed(lambda: Tagger().fit(copied, tags * copies)).seconds
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )


def scale() -> Iterator[Comparison]:
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        (once, _), (tenfold, peak) = pool.map(enlarged, (1, 10))
    note = f"the peer is ten times our {duration(once)} on one copy; {peak:.2f} GB at the peak"
    yield Comparison("Training, ten times the English corpus", tenfold, 10 * once, 0.8, note=note)


GROUPS = {group.__name__: group for group in (accuracy, crfsuite, tutorial, lbfgs, nltk, fair, scale)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - GROUPS.keys():
        sys.exit(f"There is no group {min(unknown)!r}. Choose from {', '.join(GROUPS)}.")
    sys.exit(report([row for name in sys.argv[1:] or GROUPS for row in GROUPS[name]()], "Peer"))
