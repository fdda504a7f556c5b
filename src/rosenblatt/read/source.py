"""Getting at a file's bytes and text, whether it is plain, compressed or piped in."""

import bz2
import gzip
import lzma
import math
import os
import shutil
import sys
import zlib
from contextlib import ExitStack, closing
from io import TextIOWrapper
from typing import IO, Any

import charset_normalizer

from rosenblatt.base.files import ScratchFile
from rosenblatt.base.limits import LONGEST_LINE, UNPACKED_BYTES, UNPACKED_RATIO
from rosenblatt.base.report import option
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Origin

BLOCK = 1 << 20
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\x00": lzma.open, b"BZh91AY": bz2.open}
# With every encoding to choose from, short files are often misjudged.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]


def open_bytes(path: str, origin: Origin, cleanup: ExitStack) -> IO[bytes]:
    """A file that can be read more than once. Its scratch copies have no name, so none is ever left."""
    try:
        file: IO[bytes] = sys.stdin.buffer if path == "-" else cleanup.enter_context(open(path, "rb"))  # noqa: SIM115
        if path == "-" or not file.seekable():
            copy = cleanup.enter_context(closing(ScratchFile(f"a copy of {origin.name}")))
            shutil.copyfileobj(file, copy)
            file = copy.file
        for signature, unpack in UNPACKERS.items():
            if peek(file, len(signature)) == signature:
                limit = unpacked_limit(file)
                copy = cleanup.enter_context(closing(ScratchFile(f"unpacking {origin.name}")))
                with unpack(file) as packed:
                    while block := packed.read(BLOCK):
                        copy.write(block)
                        if copy.file.tell() > limit:
                            raise too_large(limit, origin)
                return copy.file
        return file
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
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
        self.encoding = origin.encoding = options.encoding or _detect(file, origin)
        try:
            # Bytes that do not decode come through as lone surrogates, so that their line can be named.
            self.stream = TextIOWrapper(file, self.encoding, "surrogateescape", newline="")
        except LookupError:
            raise origin.error(f"there is no encoding called {self.encoding!r}.") from None

    def rewind(self) -> None:
        self.stream.seek(0)
        self.line = 0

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
        text = text + rest if self.line else (text + rest).removeprefix("\ufeff")
        try:
            if not text.isascii():
                text.encode()
        except UnicodeEncodeError as error:
            raise self._undecodable(self.line + line_ends(text[: error.start]) + 1) from None
        if "\0" in text:
            cause = (
                f"there is a NUL character, so this is "
                f"damaged or not {self.encoding} text ({option('encoding')})."
            )
            raise self.origin.error(cause, self.line + line_ends(text[: text.index("\0")]) + 1)
        self.line += line_ends(text)
        return text

    def _undecodable(self, line: int | None) -> Exception:
        return self.origin.error(
            f"this is not {self.encoding} text. Name its encoding with {option('encoding')}.", line
        )


def line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _detect(file: IO[bytes], origin: Origin) -> str:
    # Plain ASCII says nothing about the encoding, so the library is shown the first block that is not.
    file.seek(0)
    blocks = iter(lambda: file.read(BLOCK), b"")
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    if b"\0" not in sample:
        sample += b"".join(file.read(BLOCK).splitlines()[:1])  # so that it does not end in half a character
    file.seek(0)
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise origin.error(
            f"this is not text in an encoding that we recognise. Name it with {option('encoding')}."
        )
    best, *others = sorted(matches, key=_doubts)
    if others and _doubts(others[0]) == _doubts(best):
        either = f"{option('encoding', best.encoding)} or {option('encoding', others[0].encoding)}"
        raise origin.error(f"its letters can be read in two ways. Give {either} (cp932 is Shift-JIS).")
    return best.encoding.replace("_", "-")


def _doubts(match: Any) -> tuple[float, ...]:
    """A table has lines and no NULs, and other text is almost never valid UTF-8 by chance."""
    text = str(match)
    return not line_ends(text), "\0" in text, "utf_8" not in match.could_be_from_charset, match.chaos
