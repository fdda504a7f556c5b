"""Getting at a file's bytes and text, whether it is plain, compressed or piped in."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from io import TextIOWrapper
from typing import IO

import numpy as np

from rosenblatt.base.files import ScratchFile
from rosenblatt.base.limits import LONGEST_LINE, UNPACKED_BYTES, UNPACKED_RATIO
from rosenblatt.base.reporter import option
from rosenblatt.read.compression import DAMAGE, unpacked_blocks
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.sniff_encoding import find_encoding, is_plain_ascii
from rosenblatt.read.table import Origin

BLOCK = 1 << 20
MAX_LAYERS = 3  # such as a gzip in a zip


def open_bytes(
    path: str, origin: Origin, cleanup: ExitStack, piped: Iterable[bytes] | None = None
) -> IO[bytes]:
    """A file that can be read more than once. Its scratch copies have no name, so none is ever left.

    `piped` is the bytes of standard input, if the caller has begun to read it.
    """
    try:
        file: IO[bytes] = sys.stdin.buffer if path == "-" else cleanup.enter_context(open(path, "rb"))  # noqa: SIM115
        if path == "-" or not file.seekable():
            copy = cleanup.enter_context(closing(ScratchFile(f"a copy of {origin.name}")))
            for block in piped or iter(partial(file.read, BLOCK), b""):
                copy.write(block)
            file = copy.file
        limit = unpacked_limit(file)
        for _ in range(MAX_LAYERS):
            if (blocks := unpacked_blocks(file, origin)) is None:
                break
            copy = cleanup.enter_context(closing(ScratchFile(f"unpacking {origin.name}")))
            for block in blocks:
                copy.write(block)
                if copy.file.tell() > limit:
                    raise too_large(limit, origin)
            file = copy.file
        file.seek(0)
        return file
    except DAMAGE as error:
        raise origin.error(f"the compressed file is cut short or damaged ({error}).") from error
    except OSError as error:
        raise origin.error(f"cannot be read: {error.strerror or error}.") from error


def peek(file: IO[bytes], length: int) -> bytes:
    file.seek(0)
    start = file.read(length)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    file.flush()
    return os.fstat(file.fileno()).st_size


def unpacked_limit(file: IO[bytes]) -> int:
    return max(UNPACKED_BYTES, UNPACKED_RATIO * size_of(file))


def too_large(limit: int, origin: Origin) -> Exception:
    return origin.error(f"it unpacks to more than the limit of {limit >> 20:,} MB. Unpack it yourself first.")


class Text:
    """A text file, read by lines or in long runs of lines, that knows its line number."""

    def __init__(self, file: IO[bytes], options: ReadOptions, origin: Origin) -> None:
        self.origin, self.line = origin, 0
        self._place = 0  # the bytes read so far, if the file is UTF-8
        trained = options.trained.encoding if options.trained else None
        encoding = options.encoding or find_encoding(file, trained)
        if encoding is None:
            raise origin.error(
                f"this is not text in an encoding that we recognise. Name it with {option('encoding')}."
            )
        self.encoding = origin.encoding = encoding
        try:
            # Bytes that do not decode come through as lone surrogates, so that their line can be named.
            self.stream = TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
        except LookupError:
            raise origin.error(f"there is no encoding called {self.encoding!r}.") from None

    def rewind(self) -> None:
        self.stream.seek(0)
        self.line = self._place = 0

    def read(self, length: int = 0) -> str:
        """About this many characters, up to the end of a line."""
        try:
            text = self.stream.read(length)
            rest = self.stream.readline(LONGEST_LINE)
        except UnicodeError as error:
            raise self._undecodable(None) from error
        if len(rest) == LONGEST_LINE:
            line = self.line + line_ends(text) + 1
            raise self.origin.error(f"the line is longer than the limit of {LONGEST_LINE >> 20} MB.", line)
        text += rest
        try:
            self._place += len(text) if text.isascii() else len(text.encode())
        except UnicodeEncodeError as error:
            raise self._undecodable(self.line + line_ends(text[: error.start]) + 1) from None
        if "\0" in text:
            cause = (
                f"there is a NUL character, so this is "
                f"damaged or not {self.encoding} text ({option('encoding')})."
            )
            raise self.origin.error(cause, self.line + line_ends(text[: text.index("\0")]) + 1)
        text = text if self.line else text.removeprefix("\ufeff")
        self.line += line_ends(text)
        return text

    def read_utf8(self, length: int) -> bytes:
        """As `read`, in UTF-8. A sound run of a UTF-8 file is passed on as it is, which spares the GIL."""
        if self.encoding == "utf-8" and self.line:
            file = self.stream.detach()
            file.seek(self._place + length)
            rest = file.readline(BLOCK)
            file.seek(self._place)
            run = file.read(length + len(rest))
            sound = len(rest) < BLOCK and _is_text(run)
            self._place += len(run) if sound else 0
            file.seek(self._place)
            self.stream = TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
            if sound:
                self.line += count_byte(run, "\n") + _lone_returns(run)
                return run
        return self.read(length).encode()  # which names the line of any fault

    def read_on(self, length: int = 0) -> str:
        """As `read`, for the rest of a row, which a pipe must wait for."""
        return self.read(length)

    def is_paused(self) -> bool:
        """Whether all that has arrived is read, and more may not come until that is answered."""
        return False

    def is_silent(self) -> bool:
        """Whether it is paused, and stays so for a good while."""
        return False

    def _undecodable(self, line: int | None) -> Exception:
        return self.origin.error(
            f"this is not {self.encoding} text. Name its encoding with {option('encoding')}.", line
        )


def runs(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Runs of whole lines that are a batch long, each with the number of its first line."""
    text.rewind()
    while True:
        first = text.line + 1
        if not (run := text.read(options.sizes.batch_bytes)):
            return
        yield first, with_plain_line_ends(run)


def filled_lines(run: str, first: int) -> Iterator[tuple[int, str]]:
    """The lines of a run that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(run.split("\n"), first) if line.strip())


def numbered_lines(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    for first, run in runs(text, options):
        yield from filled_lines(run, first)


def _is_text(run: bytes) -> bool:
    """Whether it is UTF-8 with no NUL."""
    try:
        return is_plain_ascii(run) or "\0" not in run.decode()
    except UnicodeDecodeError:
        return False


def count_byte(run: bytes, character: str) -> int:
    """As `bytes.count`, but several times faster, and without the GIL."""
    codes = np.frombuffer(run, np.uint8)
    starts = range(0, len(codes), BLOCK)  # a block stays in the cache
    return sum(int(np.count_nonzero(codes[start : start + BLOCK] == ord(character))) for start in starts)


def _lone_returns(run: bytes) -> int:
    """How many lines end in CR and not in CR LF."""
    if b"\r" not in run:
        return 0
    codes = np.frombuffer(run, np.uint8)
    following = codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1]
    return int(np.count_nonzero(following != ord("\n"))) + run.endswith(b"\r")


def bytes_with_plain_line_ends(run: bytes) -> bytes:
    if _lone_returns(run):
        return run.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return run.replace(b"\r", b"") if b"\r" in run else run


def line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
