"""Decompressing gzip, bzip2, xz, and a zip that holds one table."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from rosenblatt.base.text import quoted
from rosenblatt.read.table import Origin

BLOCK = 1 << 20
DAMAGE: tuple[type[Exception], ...] = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, BadZipFile)
with suppress(ImportError):  # From Python 3.14, a member of a zip may be compressed with Zstandard.
    DAMAGE += (import_module("compression.zstd").ZstdError,)
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")  # a block, or the end of an empty stream
_PART_OF_A_WORKBOOK = re.compile(r"\[Content_Types\]\.xml|mimetype|content\.xml|xl[/\\].*")
_NOT_A_TABLE = re.compile(
    r"(?i)__MACOSX/.*|(.*/)?(|\.[^/]*|(readme|licen[cs]e)(\.(txt|rst|html))?|thumbs\.db|[^/]*\.(md|pdf|names))"
)


def unpacked_blocks(file: IO[bytes], origin: Origin) -> Iterator[bytes] | None:
    """What a compressed file holds, a block at a time; None if it is not compressed."""
    file.seek(0)
    start = file.read(10)
    file.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return _blocks(gzip.GzipFile(fileobj=file, mode="rb"))
    if start.startswith(b"\xfd7zXZ\x00"):
        return _streams(file, lzma.LZMADecompressor)
    if _BZIP2.match(start):
        return _streams(file, bz2.BZ2Decompressor)
    if start.startswith(b"PK\x03\x04") and is_zipfile(file):
        return _zipped_table(ZipFile(file), origin)
    return None


def _blocks(packed: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    with packed:
        while block := packed.read(BLOCK):
            yield block


def _streams(
    file: IO[bytes], decompressor: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]
) -> Iterator[bytes]:
    """Decompress concatenated streams. `bz2.open` and `lzma.open` stop silently at padding or damage."""
    unread = b""
    while True:
        unread = unread or file.read(1 << 16)
        if not unread:
            return
        unread = unread.lstrip(b"\0")  # Streams may be padded with NUL bytes.
        if not unread:
            continue
        stream = decompressor()
        while not stream.eof:
            if stream.needs_input and not unread:
                unread = file.read(1 << 16)
                if not unread:
                    raise EOFError("it ends in the middle of a stream")
            try:
                block = stream.decompress(unread, BLOCK)
            except OSError as error:  # This is how bz2 reports damaged data.
                raise EOFError(error) from error
            unread = b""
            yield block
        unread = stream.unused_data


def _zipped_table(archive: ZipFile, origin: Origin) -> Iterator[bytes] | None:
    """The blocks of the one table in a zip. None if the zip is itself a workbook."""
    names = archive.namelist()
    if any(map(_PART_OF_A_WORKBOOK.fullmatch, names)):
        return None
    tables = [name for name in names if not _NOT_A_TABLE.fullmatch(name)]
    if not tables:
        raise origin.error(f"this zip holds no table, only {quoted(names)}.")
    if len(tables) > 1:
        raise origin.error(f"this zip holds several files: {quoted(tables)}. Unpack it, and name one.")
    try:
        return _blocks(archive.open(tables[0]))
    except RuntimeError as error:
        raise origin.error(
            "this zip needs a password, or a method that we lack. Unpack it yourself first."
        ) from error
