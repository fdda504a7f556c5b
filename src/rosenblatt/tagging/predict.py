"""Writing a file back with its tags: what `tag predict` does."""

import re
from collections.abc import Iterator
from json import dumps
from typing import Any, NamedTuple

from rosenblatt.base.checks import BOOL
from rosenblatt.base.files import PathLike, check_format, check_outputs, write_now, write_whole
from rosenblatt.base.reporter import note, option
from rosenblatt.read.open import paths_among
from rosenblatt.tagging.conll import CONLLU, CorpusFile, open_corpus
from rosenblatt.tagging.metrics import spans
from rosenblatt.tagging.segmenter import Segmenter
from rosenblatt.tagging.tagger import Tagger
from rosenblatt.tagging.train import open_tagger

UPOS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
        "SCONJ", "SYM", "VERB", "X"}  # fmt: skip


class Answer(NamedTuple):
    """A sentence's lines with their tags written in, and its words and tags apart."""

    text: str
    words: list[str]
    tags: list[str]


def tag(
    model: Tagger | Segmenter | PathLike,
    data: PathLike,
    out: PathLike | None = None,
    *,
    json: bool = False,
    layout: str | None = None,
    encoding: str | None = None,
) -> None:
    """Write a file back with its tags, or its words apart, as `rosenblatt tag predict` does.

    Without `out` it goes to standard output. With `json`, it is one object of `words`, `tags` and `spans`.
    """
    BOOL.check(json=json)
    check_outputs(paths_among([model, data]), out=out)
    check_format(out, *(["json"] if json else ["txt", "tsv"]))
    model = open_tagger(model)
    with open_corpus(data, encoding, live=out is None and not json) as file:
        if isinstance(model, Segmenter):
            answers = _segmented(model, file)
        elif _has_columns(model, file, layout):
            answers = _tagged_columns(model, file)
        else:
            answers = _tagged_lines(model, file)
        if json:
            write_whole([dumps(_record(model, list(answers))), "\n"], out, "the tags")
        elif file.origin.is_paused:
            for answer in answers:
                write_now(answer.text)
        else:
            write_whole((answer.text for answer in answers), out, "the tags")


def _has_columns(tagger: Tagger, file: CorpusFile, layout: str | None) -> bool:
    """Whether a line is a token. A tagger that needs more than words is refused anything less."""
    found, needed = file.has_columns(layout, tagger.classes), tagger.columns or 1
    if needed == 1:
        if found and layout is None:
            note(f"Reading a token a line. If a line is a sentence, give {option('layout', 'lines')}.")
        return found
    available = 1 if file.is_conllu else file.width - file.word
    if available < needed or not (found or (layout is None and available == needed)):
        raise file.origin.error(
            f"the tagger needs a token a line, with {needed} columns from the word on. "
            f"For plain text, train it with {option('words_only', True)}."
        )
    return True


def _segmented(segmenter: Segmenter, file: CorpusFile) -> Iterator[Answer]:
    for number, line in enumerate(file.lines, 1):
        file.check_length(len(line), number)
        parts = segmenter.predict_one(line)
        gaps = (
            " " * bool(before.strip() and part.strip())
            for before, part in zip(["", *parts], parts, strict=False)
        )
        text = "".join(gap + part for gap, part in zip(gaps, parts, strict=True))
        yield Answer(text, text.split(), [])


def _tagged_lines(tagger: Tagger, file: CorpusFile) -> Iterator[Answer]:
    for number, line in enumerate(file.lines, 1):
        parts = re.split(r"(\S+)", line)  # The words are at the odd places.
        words = parts[1::2]
        file.check_length(len(words), number)
        if words and not tagger.knows(words[-1]) and words[-1][1:] and words[-1][-1] in ".?!。":
            note("Words are split only at spaces. Set punctuation apart, if the training corpus does.")
        tags = tagger.predict_one(words)
        parts[1::2] = map("{}/{}".format, words, tags)
        yield Answer("".join(parts), words, tags)


def _tagged_columns(tagger: Tagger, file: CorpusFile) -> Iterator[Answer]:
    columns = tagger.columns or 1
    field = tagger.label or ("UPOS" if UPOS.issuperset(tagger.classes) else "MISC")
    for sentence in file.sentences():
        tags = tagger.predict_one(sentence.tokens(file.word, columns))
        lines = sentence.lines.copy()
        for index, found in zip(sentence.rows, tags, strict=True):
            body = lines[index].rstrip("\r\n")
            tagged = _in_field(body, found, field) if file.is_conllu else _appended(body, found)
            lines[index] = tagged + lines[index][len(body) :]
        yield Answer("".join(lines), [cells[file.word] for cells in sentence.rows.values()], tags)


def _appended(line: str, tag: str) -> str:
    """A new last column, where conlleval expects it."""
    return line + (" " if " " in line.strip() and "\t" not in line else "\t") + tag


def _in_field(line: str, tag: str, field: str) -> str:
    """CoNLL-U has ten columns and no more. A tag goes in its own, or else joins the last."""
    parts = re.split("(\t)" if "\t" in line else "( +)", line)  # The cells are at the even places.
    place = 2 * CONLLU.index(field if field in CONLLU else "MISC")
    if field not in CONLLU[:-1]:
        tag = f"Tag={tag}" if parts[place] == "_" else f"{parts[place]}|Tag={tag}"
    elif parts[place] != "_":
        note(f"In the output, the predictions stand in place of the input's {field}.")
    parts[place] = tag
    return "".join(parts)


def _record(model: Tagger | Segmenter, answers: list[Answer]) -> dict[str, Any]:
    answers = [answer for answer in answers if answer.words]
    record: dict[str, Any] = {"words": [answer.words for answer in answers], "tags": None, "spans": None}
    if isinstance(model, Tagger):
        record["tags"] = [answer.tags for answer in answers]
        if model.scheme:
            record["spans"] = [
                [span._asdict() | {"text": " ".join(words[span.start : span.end])} for span in spans(tags)]
                for _, words, tags in answers
            ]
    return record
