"""Formats that we recognise and do not read, so that they are refused by name rather than misread."""

import re

from rosenblatt.base.reporter import option
from rosenblatt.read.cell_patterns import is_value
from rosenblatt.read.table import Origin

# These patterns match the first bytes of a file.
BINARY = {
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE) DB",
    "a PDF document": rb"%PDF-\d",
    "a NumPy .npy or .npz file": rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,80}\.npy",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a Feather or Arrow file": rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff..\0\0",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\0-\x08\x0b\x0e-\x1f]|ORC\n.{0,9}[\0-\x08]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 or NetCDF file": rb"\x89HDF\r\n|CDF[\x01\x02\x05]",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "an R data file": rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}|....ftyp(heic|avif)",
    "a Matrix Market file": rb"%%MatrixMarket",
    "an RTF document": rb"\{\\rtf",
}
ARCHIVES = {
    "compressed with Zstandard (zstd)": rb"\x28\xb5\x2f\xfd",
    "compressed with LZ4": rb"\x04\x22\x4d\x18",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb".{257}ustar(  )?\0",
}
_ORANGE_TYPE = r"(continuous|discrete|string|time|[cdst])"
_ORANGE_ROLE = r"((class|meta|ignore|weight|[cmiw]|\w+=\S+) ?)*+"
# These patterns match the first lines of a file, without its comments and blank lines.
TEXT = {
    "HTML or XML": r"(?is)\s*<(\?xml|!--|!doctype|html|table[\s>]|\w+[\s>].*</\w+>\s*</\w)",
    "JSON with no object for each row": r"\s*\[(\s*\[\s*[-\d\"\[]|\n|[^][]*\]\s*\Z)",
    # A line has a label, and then either |namespace or a bar followed by name:value.
    "Vowpal Wabbit's format": (
        r"([-+]?[\d.][\d.:,]* ){1,3}('?[^\s|]+ ?)?\|([^\s|]+ [^\s|]|[^|\n]* (?!\d\d?:\d\d\b)[^\s|:]+:-?[\d.])"
    ),
    # The first three lines give the columns' names, types and roles.
    "Orange's .tab format": (
        rf".*\t.*\n(?=(.*\t)?{_ORANGE_TYPE}[\t\n]).*\n(?!(\w\t)*\w\n){_ORANGE_ROLE}(\t{_ORANGE_ROLE})*\n"
    ),
}
_CONLLU_LINE = re.compile(r"\d+(\t[^\t\n]+){2}\t([A-Z]+|_)(\t[^\t\n]+){2}\t(\d+|_)(\t[^\t\n]+){3}$")
SAVE_AGAIN = "Save the table as CSV, .xlsx or Parquet."


def refuse_binary(first_bytes: bytes, origin: Origin) -> None:
    for formats, advice in ((BINARY, SAVE_AGAIN), (ARCHIVES, "Unpack it first.")):
        for name, pattern in formats.items():
            if re.match(pattern, first_bytes, re.DOTALL):
                raise origin.error(f"this is {name}, which is not read. {advice}")


def refuse_corpus(start: str, origin: Origin) -> None:
    """Refuse tagged sentences. Read as a table, each word would lose its neighbours."""
    blocks = [block.split("\n") for block in re.split(r"\n\s*\n", start.strip())]
    sentences = [[line for line in block if not line.startswith(("#", "-DOCSTART-"))] for block in blocks]
    signs = [_is_tagged_sentence(lines) for lines in sentences if lines]
    if sum(signs) >= max(2, len(signs) / 5):
        raise origin.error(
            "this is a corpus of tagged sentences. Use `rosenblatt tag`. "
            f"To read it as a table, give {option('delimiter')}."
        )


def _is_tagged_sentence(lines: list[str]) -> bool:
    """Whether it is CoNLL-U, or has a full stop as its last word, or has the tags of spans."""
    rows = [line.split() for line in lines]
    if len(rows) < 2 or min(map(len, rows)) < 2:
        return False
    if lines[0].startswith("1") and "\t_" in lines[0] and all(map(_CONLLU_LINE.match, lines[-2:])):
        return True
    if len(set(map(len, rows))) > 1 or any(is_value(row[-1]) for row in rows):
        return False
    tags = {row[-1] for row in rows}
    has_spans = "O" in tags and len(tags) > 1 and all(re.fullmatch(r"O|[BIES]-\w.*", tag) for tag in tags)
    return has_spans or (rows[-1][0] in (".", "。") and not is_value(rows[0][0]))


def refuse_text(start: str, origin: Origin) -> None:
    for name, pattern in TEXT.items():
        if re.match(pattern, start):
            raise origin.error(f"this is {name}, which is not read. {SAVE_AGAIN}")
