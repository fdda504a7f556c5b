"""`Segmenter`: finds the words of a text that has no spaces, by tagging its characters."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, UpdateGuard
from rosenblatt.base.json_file import JsonFile
from rosenblatt.tagging import metrics
from rosenblatt.tagging.features import Kind, shown
from rosenblatt.tagging.file import read_chain
from rosenblatt.tagging.tagger import Tagger, each_list, is_sequence

Segmented = Iterable[str | Iterable[str]]

BEGIN, INSIDE, END, SINGLE = "B-word", "I-word", "E-word", "S-word"


class CharacterTagger(Tagger):
    """A tagger with the features that suit single characters."""

    def _kind_of(self, sentences: list[list[Any]]) -> tuple[Kind, int]:
        return "characters", 1


class Segmenter:
    """Splits Japanese, Chinese or any other unspaced text into words.

    Parameters
    ----------
    epochs : int
        How many times training goes through the sentences.
    seed : int
        Settles the order in which it does.

    Examples
    --------
    >>> from rosenblatt import Segmenter
    >>> segmenter = Segmenter().fit(["東京 へ 行く", "京都 から 来る", "大阪 へ 来る"])
    >>> segmenter.predict_one("京都へ行く")
    ['京都', 'へ', '行く']
    """

    def __init__(self, epochs: int = 10, seed: int = 0) -> None:
        self.tagger = CharacterTagger(epochs, seed)

    def fit(self, sentences: Segmented) -> Self:
        """Learn afresh. A sentence is a list of words, or a line with spaces between its words."""
        self.tagger.fit(*tagged_characters(sentences))
        return self

    def partial_fit(self, sentences: Segmented) -> Self:
        """Learn on from the present weights."""
        self.tagger.partial_fit(*tagged_characters(sentences))
        return self

    def predict(self, texts: Iterable[str]) -> list[list[str]]:
        """The words of each text. A run of white space is a word too, so they join up to the text again."""
        if not is_sequence(texts):
            raise InputError(f"Give a list of texts, not {shown(texts)}. `predict_one` takes a single text.")
        texts = list(texts)
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(f"Sentence {number:,} must be text, not {shown(text)}.")
        tags = self.tagger.predict(list("".join(text.split())) for text in texts)
        return list(map(words_of, texts, tags))

    def predict_one(self, text: str) -> list[str]:
        """The words of one text."""
        return self.predict([text])[0]

    def evaluate(self, sentences: Segmented) -> "metrics.Evaluation":
        """Measure how many words are found whole, given sentences as `fit` takes them."""
        return metrics.evaluate_words(self, each_sentence(sentences))

    def save(self, path: PathLike, guard: UpdateGuard | None = None) -> None:
        """Write the model as JSON, which `rosenblatt.load` opens."""
        self.tagger.save(path, guard)


def each_sentence(sentences: Segmented) -> Iterator[list[str]]:
    """Each sentence's words. White space parts words, and belongs to none."""
    if is_sequence(sentences):
        sentences = ([sentence] if isinstance(sentence, str) else sentence for sentence in sentences)
    for number, words in enumerate(each_list(sentences, "words"), 1):
        if others := [word for word in words if not isinstance(word, str)]:
            raise InputError(f"Sentence {number:,}: a word must be text, not {shown(others[0])}.")
        yield " ".join(words).split()


def tagged_characters(sentences: Segmented) -> tuple[list[list[str]], list[list[str]]]:
    """Each sentence's characters, and a tag for each one's place in its word."""
    characters, tags = [], list[list[str]]()
    for words in each_sentence(sentences):
        characters.append(list("".join(words)))
        tags.append([])
        for word in words:
            tags[-1] += [SINGLE] if len(word) == 1 else [BEGIN, *[INSIDE] * (len(word) - 2), END]
    return characters, tags


def words_of(text: str, tags: list[str]) -> list[str]:
    """Cut the text at white space, and after each character that ends a word."""
    words, remaining = [], iter(tags)
    for run, spaces in re.findall(r"(\S*)(\s*)", text):
        start = 0
        for stop, tag in enumerate(islice(remaining, len(run)), 1):
            if tag in (END, SINGLE) or stop == len(run):
                words.append(run[start:stop])
                start = stop
        if spaces:
            words.append(spaces)
    return words


def read_tagger(file: JsonFile) -> Tagger | Segmenter:
    """Whichever of the two the file holds."""
    model, epochs, seed, label = read_chain(file)
    if model.features.kind != "characters":
        return Tagger.of(model, epochs, seed, label)
    segmenter = Segmenter()
    segmenter.tagger = CharacterTagger.of(model, epochs, seed)
    return segmenter
