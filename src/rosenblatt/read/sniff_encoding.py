"""Telling a text file's encoding, with one call of chardet."""

import re
from typing import IO

import chardet
import numpy as np

BLOCK = 1 << 20
# To chardet, UTF-16 with no byte-order mark is utf-16-le or utf-16-be.
ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp932", "cp1251",
    "cp1250", "euc-jp", "gb18030", "big5", "cp949", "cp1254", "cp1253", "koi8-r",
]  # fmt: skip


def find_encoding(file: IO[bytes], trained: str | None) -> str | None:
    """The encoding, or None if it is not text. `trained` is that of a model's training file."""
    sample = _sample(file)
    answer = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS, compat_names=False
    )
    found = answer["encoding"]
    # Unicode shows itself, but a few letters fit many other encodings, so there the model knows better.
    is_unicode = any(name.lower().startswith("utf") for name in (found, trained) if name)
    if trained and not is_unicode and "\ufffd" not in sample.decode(trained, "replace"):
        return trained
    return found


def is_plain_ascii(data: bytes) -> bool:
    """Whether it is ASCII with no NUL. As signed numbers, only those bytes are above 0."""
    return bool(np.frombuffer(data, np.int8).min(initial=1) > 0)


def _sample(file: IO[bytes]) -> bytes:
    """Plain ASCII says nothing of the encoding, so this is the distinct cells that hold something else."""
    file.seek(0)
    blocks = iter(lambda: file.read(BLOCK), b"")
    block = next((block for block in blocks if not is_plain_ascii(block)), b"")
    rest_of_line = b"".join(file.read(BLOCK).splitlines()[:1])  # so as not to end in half a character
    file.seek(0)
    if b"\0" in block:
        return block  # UTF-16 and UTF-32, which have NUL bytes, cannot be split into cells as bytes.
    cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", block + rest_of_line))
    lines = b"".join(cell + b"\n" for cell in cells if not cell.isascii())
    # Numbers say nothing either, and amounts such as £5 and £7 would outweigh every word.
    return b"".join(dict.fromkeys(re.sub(rb"[0-9][0-9.]*", b"0", lines).splitlines(keepends=True)))
