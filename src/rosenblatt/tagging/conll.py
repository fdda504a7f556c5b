"""Reading a corpus: CoNLL columns, CoNLL-U, or a sentence a line."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from io import StringIO
from itertools import chain, groupby
from typing import Any, Self

from rosenblatt.base.checks import one_of
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.limits import MAX_SENTENCE_TOKENS
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import count, quoted
from rosenblatt.read.open import open_text
from rosenblatt.read.samples import SAMPLES
from rosenblatt.read.table import Origin
from rosenblatt.tagging.sample import SAMPLE, sample_text

CHUNK = 1 << 16  # characters; the layout is judged from the first chunk
LONG_FILE = 1_000  # lines
CONLLU = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
METADATA = re.compile(r"# ?([\w.-]+ = |new(doc|par)\b|id )|\s*-DOCSTART-")
TOKEN_ID = re.compile(r"\d+([-.]\d+)?")  # In CoNLL-U, 3-4 is a range of words, and 8.1 an empty node.
FOR_A_TABLE = "For a table, use `rosenblatt train`."

Token = str | tuple[str, ...]


@dataclass
class Sentence:
    """A sentence as its file has it."""

    start: int  # the number of its first line
    lines: list[str] = field(default_factory=list)  # untouched, with comments and line ends
    rows: dict[int, list[str]] = field(default_factory=dict)  # each token's cells, by its index in `lines`

    def tokens(self, word: int, columns: int) -> list[Token]:
        """So many columns of each token, from the one at index `word`."""
        rows = self.rows.values()
        return [cells[word] if columns == 1 else tuple(cells[word : word + columns]) for cells in rows]


@dataclass(frozen=True)
class Corpus:
    """Sentences and their tags, as `Tagger.fit` takes them."""

    sentences: list[list[Any]]
    tags: list[list[str]]
    label: str = ""  # the column of tags: a name in CoNLL-U, and otherwise a number from 1

    @property
    def columns(self) -> int:
        """How many columns a token has."""
        first = self.sentences[0][0]
        return 1 if isinstance(first, str) else len(first)

    def take(self, indices: list[int]) -> Self:
        return type(self)([self.sentences[i] for i in indices], [self.tags[i] for i in indices], self.label)


class CorpusFile:
    """An open corpus. Its layout is judged from its first lines, and it is read once."""

    def __init__(self, chunks: Iterator[str], origin: Origin) -> None:
        self.origin, self._start = origin, list[str]()
        parts = (StringIO(chunk, newline="").readlines() for chunk in chunks)
        for lines in parts:
            self._start += lines
            if any(line.strip() and not METADATA.match(line) for line in lines):
                break
        self.lines: Iterable[str] = chain(self._start, chain.from_iterable(parts))
        runs = (list(filter(_is_plain, run)) for blank, run in groupby(self._start, str.isspace) if not blank)
        self._blocks = [_split(run) for run in runs if run]
        rows = list(chain(*self._blocks))
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width), default=1)
        self.is_conllu = self.width == len(CONLLU) and _most([TOKEN_ID.fullmatch(row[0]) for row in rows])
        self.is_conllu &= _most(["_" in row for row in rows]) or any("\t" in line for line in self._start)
        # A first column that counts each sentence's tokens is not the word.
        counted = [_counts_up(block) for block in self._blocks if len(block) > 1]
        self.numbered = self.is_conllu or (self.width > 1 and _most(counted))
        self.word = int(self.numbered)  # the index of the word's column

    def has_columns(self, layout: str | None, tags: Collection[str] = ()) -> bool:
        """Whether a line is a token, and not a sentence. `tags` are those that a column may hold."""
        if layout is not None:
            one_of("columns", "lines").check(layout=layout)
            return layout == "columns"
        rows = list(chain(*self._blocks))
        if not _most([len(row) == self.width for row in rows]):
            return False
        if self.width == 1:
            return len(rows) > len(self._blocks)
        tabs = _most(["\t" in line for line in self._start if line.strip() and _is_plain(line)])
        tagged = all(row[-1] in tags for row in rows) and any(row[-1][0].isalpha() for row in rows)
        # Sentences may have one length by chance, but then few blank lines part them.
        enough = 1 if self.width <= 3 else 3
        parted = sum(map(str.isspace, self._start)) >= enough and len(rows) > len(self._blocks)
        return tabs or tagged or parted or self.numbered

    def check_length(self, tokens: int, line: int) -> None:
        if tokens > MAX_SENTENCE_TOKENS:
            raise self.origin.error(
                f"the sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,}.", line
            )

    def tag_column(self, label: str | int | None) -> int:
        """The index of the column of tags. By default it is the last, or UPOS in CoNLL-U."""
        if self.width == self.word + 1:
            needed = "Each line needs a word, a tab or space, and a tag"
            raise self.origin.error(f"there are no tags. {needed}. {FOR_A_TABLE}")
        names = CONLLU if self.is_conllu else [str(number + 1) for number in range(self.width)]
        name = ("UPOS" if self.is_conllu else names[-1]) if label is None else str(label).upper()
        index = names.index(name) if name in names else int(name) - 1 if name.isdecimal() else -1
        if not self.word < index < self.width:
            choices = ", ".join(names[self.word + 1 :])
            raise self.origin.error(f"{option('label', label)} is no column of tags. Choose from {choices}.")
        return index

    def sentences(self, skip_cut_end: bool = False) -> Iterator[Sentence]:
        """Each sentence as soon as its blank line has come. One may have no tokens, but no line is lost.

        With `skip_cut_end`, a long file that stops in the middle of a line loses that sentence.
        """
        sentence = Sentence(1)
        for line in self.lines:
            sentence.lines.append(line)
            self.check_length(len(sentence.lines) - 1, sentence.start)
            if line.isspace():
                yield self._parsed(sentence)
                sentence = Sentence(sentence.start + len(sentence.lines))
        may_be_cut = skip_cut_end and sentence.start > LONG_FILE and sentence.lines
        if may_be_cut and len(_split(sentence.lines)[-1]) < self.width:
            cause = "the file ends before this line's tag, so its last sentence is left out."
            warn(str(self.origin.error(cause, sentence.start + len(sentence.lines) - 1)))
        else:
            yield self._parsed(sentence)

    def _parsed(self, sentence: Sentence) -> Sentence:
        for index, (line, cells) in enumerate(zip(sentence.lines, _split(sentence.lines), strict=True)):
            if line.isspace() or cells[self.word % len(cells)].startswith("-DOCSTART-"):
                continue
            if line[0] == "#" and self._is_comment(line, cells, first=not sentence.rows):
                continue
            if self.numbered and not cells[0].isdecimal() and TOKEN_ID.fullmatch(cells[0]):
                continue
            if len(cells) != self.width or not cells[self.word]:
                raise self.origin.error(self._fault(cells), sentence.start + index)
            # R and spreadsheets may quote every cell. A quote in any other line is part of a token.
            all_quoted = line[0] == '"' and all(
                len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells
            )
            sentence.rows[index] = [cell[1:-1] for cell in cells] if all_quoted else cells
        return sentence

    def _is_comment(self, line: str, cells: list[str], first: bool) -> bool:
        """# is a token too, so a comment must stand before its sentence and not look like a token's line."""
        unlike_a_token = len(cells) != self.width and len(line.split()) > 1
        return self.numbered or (first and (unlike_a_token or bool(METADATA.match(line))))

    def _fault(self, cells: list[str]) -> str:
        if len(cells) == self.width:
            return "the word is missing."
        found = f"{count(len(cells), 'column')} ({quoted(cells)}) where other lines have {self.width}"
        if not any(map(str.isspace, self._start)):
            return f"it has {found}, and no blank line ends a sentence. {FOR_A_TABLE}"
        if len(cells) < self.width:
            return f"it has {found}. Its tag or another cell is missing."
        return f"it has {found}. If a word holds a space, put tabs between the columns."


@contextmanager
def open_corpus(path: PathLike, encoding: str | None = None, live: bool = False) -> Iterator[CorpusFile]:
    """Open a file, "-" for standard input, or the sample. If `live`, a pipe is read as it comes."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give a corpus's path, not a {type(path).__name__}. For lists, use `Tagger`.")
    with ExitStack() as cleanup:
        if path == SAMPLE and not os.path.isfile(path):
            yield CorpusFile(iter([sample_text()]), Origin(SAMPLE))
        elif path in SAMPLES and not os.path.isfile(path):
            raise Origin(str(path)).error(f"the sample for tagging is '{SAMPLE}'. {FOR_A_TABLE}")
        else:
            text = open_text(os.fspath(path), encoding, live, cleanup)
            # Files that were joined have a byte order mark each.
            chunks = iter(lambda: text.read(CHUNK).replace("\n\ufeff", "\n"), "")
            yield CorpusFile(chunks, text.origin)


def read_corpus(
    path: PathLike, label: str | int | None = None, *, columns: int | None = None, encoding: str | None = None
) -> Corpus:
    """Read tagged sentences from CoNLL columns or CoNLL-U.

    `label` is the column of tags, by its number from 1 or its name in CoNLL-U. A token has the first
    `columns` columns, from the word on. By default those are all that stand before the tags, since later
    ones are made from the tags. In CoNLL-U it is the word alone: the lemma, XPOS and FEATS give UPOS away.
    """
    sentences, tags = [], []
    with open_corpus(path, encoding) as file:
        column = file.tag_column(label)
        name = CONLLU[column] if file.is_conllu else str(column + 1)
        available = 1 if file.is_conllu else column - file.word
        if (columns := columns or available) > available:
            raise file.origin.error(
                f"the tagger needs a word and {count(columns - 1, 'more column')} before the tags."
            )
        for sentence in filter(lambda sentence: sentence.rows, file.sentences(skip_cut_end=True)):
            sentences.append(sentence.tokens(file.word, columns))
            tags.append([cells[column] for cells in sentence.rows.values()])
            if name == "UPOS" and "_" in tags[-1]:
                line = sentence.start + list(sentence.rows)[tags[-1].index("_")]
                raise file.origin.error("the tag is missing: UPOS is _.", line)
    if all(tag == "_" for tag in chain(*tags)):
        raise file.origin.error(f"column {name} has no tags.")
    return Corpus(sentences, tags, name)


def read_words(path: PathLike, layout: str | None = None, encoding: str | None = None) -> list[list[str]]:
    """Read each sentence's words from a corpus, or from lines of words with spaces between."""
    with open_corpus(path, encoding) as file:
        if file.has_columns(layout):
            words = [
                [cells[file.word] for cells in found.rows.values()]
                for found in file.sentences(skip_cut_end=True)
            ]
        else:
            words = [line.split() for line in file.lines]
    if not any(words):
        raise file.origin.error("there are no sentences.")
    return list(filter(None, words))


def _split(lines: list[str]) -> list[list[str]]:
    """The cells of a sentence's lines. Where there are tabs, a word may hold spaces, or even be one."""
    if any("\t" in line.rstrip() and not METADATA.match(line) for line in lines):
        rows = (line.rstrip().split("\t") for line in lines)
        return [
            [row[0].strip(" ") or row[0], *(cell.strip(" ") or cell for cell in row[1:] if cell)]
            for row in rows
        ]
    return [re.split(" +", line.rstrip().lstrip(" ")) for line in lines]


def _most(found: list[Any]) -> bool:
    """Whether two thirds are true. One bad line must get an error, and not change how the rest are read."""
    return bool(found) and 3 * sum(map(bool, found)) >= 2 * len(found)


def _is_plain(line: str) -> bool:
    """Whether it is surely no comment and no start of a document."""
    return not line.startswith("#") and not METADATA.match(line)


def _counts_up(rows: list[list[str]]) -> bool:
    """Whether the first cells are token numbers, from 0 or 1."""
    numbers = [row[0] for row in rows if row[0].isdecimal() or not TOKEN_ID.fullmatch(row[0])]
    return bool(numbers) and any(
        numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1)
    )
