"""Access to a file's bytes and text, whether it is plain, compressed or piped in."""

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
MAX_LAYERS = 3  # Compression may be nested, as with a gzip file in a zip.


def open_bytes(
    path: str, origin: Origin, cleanup: ExitStack, piped: Iterable[bytes] | None = None
) -> IO[bytes]:
    """Open a seekable, decompressed file. Pipes and compressed data are copied to temporary files.

    `piped` is the bytes of standard input, if the caller has begun to read it.
    """
    if path == "-" and (sys.stdin is None or sys.stdin.closed):  # It is None if it was closed at the start.
        raise origin.error("it is closed, so there is nothing to read. Pipe the data in, or name a file.")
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
    """A text file that is read in chunks of whole lines, and keeps track of its line number."""

    def __init__(self, file: IO[bytes], options: ReadOptions, origin: Origin) -> None:
        self.origin, self.line = origin, 0
        self._byte_offset = 0  # the bytes read so far, if the file is UTF-8
        trained = options.trained.encoding if options.trained else None
        encoding = options.encoding or find_encoding(file, trained)
        if encoding is None:
            raise origin.error(
                f"this is not text in an encoding that we recognise. Name it with {option('encoding')}."
            )
        self.encoding, self.origin = encoding, origin.sniffed(encoding=encoding)
        try:
            # Bytes that do not decode come through as lone surrogates, so that their line can be named.
            self.stream = TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
        except LookupError:
            raise origin.error(f"there is no encoding called {self.encoding!r}.") from None

    def rewind(self) -> None:
        self.stream.seek(0)
        self.line = self._byte_offset = 0

    def read(self, length: int = 0) -> str:
        """Read `length` characters, and then the rest of the line."""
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
            self._byte_offset += len(text) if text.isascii() else len(text.encode())
        except UnicodeEncodeError as error:
            raise self._undecodable(self.line + line_ends(text[: error.start]) + 1) from None
        if "\0" in text:
            cause = (
                f"there is a NUL character, so this is "
                f"damaged or not {self.encoding} text ({option('encoding')})."
            )
            raise self.origin.error(cause, self.line + line_ends(text[: text.index("\0")]) + 1)
        if self.line == 0:
            text = text.removeprefix("\ufeff")  # the byte order mark
        self.line += line_ends(text)
        return text

    def read_utf8(self, length: int) -> bytes:
        """Like `read`, but return UTF-8 bytes. Valid UTF-8 skips the text stream, which holds the GIL."""
        if self.encoding == "utf-8" and self.line:
            file = self.stream.detach()
            file.seek(self._byte_offset + length)
            rest = file.readline(BLOCK)
            file.seek(self._byte_offset)
            chunk = file.read(length + len(rest))
            valid = len(rest) < BLOCK and _is_text(chunk)
            self._byte_offset += len(chunk) if valid else 0
            file.seek(self._byte_offset)
            self.stream = TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
            if valid:
                self.line += count_byte(chunk, "\n") + _count_lone_returns(chunk)
                return chunk
        return self.read(length).encode()  # `read` reports the line of any invalid byte.

    def read_on(self, length: int = 0) -> str:
        """Like `read`, for the rest of an unfinished row. On a pipe, this waits for more input."""
        return self.read(length)

    def is_paused(self) -> bool:
        """Whether a pipe has no more input for now. Its writer may be waiting for our answers."""
        return False

    def _undecodable(self, line: int | None) -> Exception:
        return self.origin.error(
            f"this is not {self.encoding} text. Name its encoding with {option('encoding')}.", line
        )


def chunks(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """The whole file in chunks of about one batch, each with the number of its first line."""
    text.rewind()
    while True:
        first = text.line + 1
        if not (chunk := text.read(options.sizes.batch_bytes)):
            return
        yield first, with_plain_line_ends(chunk)


def nonblank_lines(chunk: str, first: int) -> Iterator[tuple[int, str]]:
    """The lines of a chunk that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(chunk.split("\n"), first) if line.strip())


def blank_lines(chunk: str, first: int) -> list[int]:
    """The numbers of a chunk's blank lines."""
    lines = chunk.removesuffix("\n").split("\n")
    return [number for number, line in enumerate(lines, first) if not line.strip()]


def numbered_lines(text: Text, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Every line of the file that is not blank, with its number."""
    for first, chunk in chunks(text, options):
        yield from nonblank_lines(chunk, first)


def _is_text(chunk: bytes) -> bool:
    """Whether it is UTF-8 with no NUL."""
    try:
        return is_plain_ascii(chunk) or "\0" not in chunk.decode()
    except UnicodeDecodeError:
        return False


def count_byte(chunk: bytes, character: str) -> int:
    """Like `bytes.count`, but several times faster, and without the GIL."""
    codes = np.frombuffer(chunk, np.uint8)
    starts = range(0, len(codes), BLOCK)  # One block fits in the processor's cache.
    return sum(int(np.count_nonzero(codes[start : start + BLOCK] == ord(character))) for start in starts)


def _count_lone_returns(chunk: bytes) -> int:
    """How many lines end in CR and not in CR LF."""
    if b"\r" not in chunk:
        return 0
    codes = np.frombuffer(chunk, np.uint8)
    following = codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1]
    return int(np.count_nonzero(following != ord("\n"))) + chunk.endswith(b"\r")


def bytes_with_plain_line_ends(chunk: bytes) -> bytes:
    if _count_lone_returns(chunk):
        return chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return chunk.replace(b"\r", b"") if b"\r" in chunk else chunk


def line_ends(text: str) -> int:
    """The number of line ends, each of which is LF, CR LF or CR."""
    lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + lone_returns


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
