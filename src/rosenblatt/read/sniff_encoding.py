"""Telling a text file's encoding. chardet decides; we choose what it sees, and what it may answer."""

import codecs
import re
from typing import IO

import chardet
import numpy as np

BLOCK = 1 << 20
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
RARER = ["koi8-r", "gb18030", "big5", "cp949"]
FEW_BYTES, MANY_BYTES = 16, 48  # that are not ASCII, in the distinct cells
ENOUGH_ACCENTS = 8  # inside words, to tell Central European letters from Western ones
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def find_encoding(file: IO[bytes], trained: str | None) -> str | None:
    """The encoding, or None if nothing fits. `trained` is that of a model's training file."""
    sample = _sample(file)
    candidates = _candidates(sample, trained)
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=UNICODE + candidates,
        no_match_encoding=next(iter(candidates), None),  # chardet knows only the commoner words
        compat_names=False,
    )["encoding"]
    return "euc-jp" if found == "euc_jis_2004" and "euc-jp" in candidates else found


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
    if not block or block.startswith(_BYTE_ORDER_MARKS):
        return block
    if b"\0" in block:  # in UTF-16 and UTF-32 it is the ASCII that shows the byte order
        fours = [four for four in re.findall(rb"(?s)....", block[:4096]) if four.count(0) > 1]
        return b"".join(fours * 4) if 100 * len(fours) > len(block[:4096]) else block
    distinct = dict.fromkeys(re.split(rb"[,;\t\r\n]", block + rest_of_line))
    cells = [cell for cell in distinct if not cell.isascii()]
    return b"\n" + b" ".join(cells * 2) + b"\n"  # twice, since chardet passes over a lone character


def _candidates(sample: bytes, trained: str | None) -> list[str]:
    """A few letters fit many encodings, so these are the likely ones that fit, the likeliest first."""

    def bytes_in(pattern: bytes) -> int:
        return sum(map(len, re.findall(pattern, sample))) // 2

    def fitting(encodings: list[str]) -> list[str]:
        return [name for name in encodings if "\ufffd" not in sample.decode(name, "replace")]

    if b"\0" in sample:
        return ["utf-8"]  # in which a stray NUL is reported with its line
    letters = bytes_in(rb"[\x80-\xff]+")
    known = fitting([trained] if trained and not trained.lower().startswith("utf") else [])
    if known and letters < FEW_BYTES:
        return known
    if 2 * bytes_in(rb"[\x81-\xff]{3,}") <= letters:  # accents stand alone, or in pairs
        in_words = bytes_in(rb"(?<=[A-Za-z])[\x80-\xff]+(?=[a-z])") >= ENOUGH_ACCENTS
        return known + fitting(["cp1252", "cp932", *(["cp1250"] if in_words else [])])
    cyrillic = ["cp1251"] if bytes_in(rb"[\xa8\xb8\xc0-\xff]+") > 0.9 * letters else []
    others = fitting([*cyrillic, "euc-jp", "cp932", *(RARER if letters >= MANY_BYTES else [])])
    return known + (others or fitting(["cp1252", "cp1251"]))
