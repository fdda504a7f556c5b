"""Weka's ARFF: a header that declares each attribute, then rows that are dense or sparse."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile, islice

from rosenblatt.base.text import count, quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, numbered_lines
from rosenblatt.read.table import BATCH_CELLS, Batch, Origin, Table, column_names, from_rows

NUMERIC = ("numeric", "real", "integer")
# As in Weka, commas and spaces both separate tokens, and % starts a comment. A lone quote is a token too.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^ \t,{}%'"][^ \t,{}%]*|[{}'"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# ARFF uses Java's date patterns. These are their equivalents in strptime.
_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S", "s": "%S", "SSS": "%f",
    "a": "%p", "EEEE": "%A", "EEE": "%a", "Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class Attribute:
    name: str
    default: str | None = None  # This is the value when a sparse row leaves the attribute out.
    choices: frozenset[str] | None = None  # These are the declared values of a nominal attribute.
    date_format: str | None = None

    def cell(self, token: str, first_year: int | None) -> str | None:
        """The cell's text, or None if it is missing. Raise ValueError if it breaks the declaration."""
        if token == "?":
            return None
        value = _unquoted(token)
        if self.choices is not None and value.strip() not in self.choices:
            raise ValueError(f"{quoted([value])} is not a declared value of {quoted([self.name])}")
        if self.date_format is None:
            return value
        try:
            moment = _parse_date(value, self.date_format, first_year)
        except (ValueError, re.error):
            raise ValueError(
                f"{quoted([value])} is not in the date format of {quoted([self.name])}"
            ) from None
        if not re.search("%[Yy]", self.date_format):
            return str(moment.timetz() if re.search("%[HIM]", self.date_format) else value)
        return str(moment if re.search("%[HI]", self.date_format) else moment.date())


def is_arff(start: str, options: ReadOptions) -> bool:
    return bool(re.match(r"\s*@(relation|attribute)\s", start, re.IGNORECASE))


def read_arff(text: Text, options: ReadOptions) -> Table:
    origin = text.origin.sniffed(decimal_point=True)
    attributes, data_line = _header(text, options)
    names = column_names([attribute.name for attribute in attributes], origin)
    nominal = {name for name, one in zip(names, attributes, strict=True) if one.choices}

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        lines = dropwhile(lambda line: line[0] <= data_line, numbered_lines(text, options))
        while part := list(islice(lines, max(1, BATCH_CELLS // 4 // len(names)))):
            rows = {number: row for number, line in part if (row := _row(line, attributes, origin, number))}
            yield from_rows(list(rows.values()), list(rows), names, origin)

    return Table(origin, f"ARFF, {text.encoding}", names, batches, categorical=nominal)


def _header(text: Text, options: ReadOptions) -> tuple[list[Attribute], int]:
    """The attributes, and the number of the @data line."""
    attributes: list[Attribute] = []
    for number, line in numbered_lines(text, options):
        try:
            tokens = _tokens(line)
            if not tokens:  # The line is a comment.
                continue
            keyword, *rest = tokens
            if keyword.lower() == "@data" and attributes and not rest:
                return attributes, number
            if keyword.lower() == "@attribute" and len(rest) > 1:
                attributes.append(_attribute(_unquoted(rest[0]), rest[1].lower(), rest[2:]))
            elif keyword.lower() != "@relation":
                raise ValueError("ARFF has lines of @attribute NAME TYPE here, and then @data")
        except ValueError as error:
            raise text.origin.error(f"{error}.", number) from None
    raise text.origin.error("the ARFF file has no @data line.")


def _attribute(name: str, kind: str, rest: list[str]) -> Attribute:
    if kind in NUMERIC:
        return Attribute(name, "0")
    if kind == "string":
        return Attribute(name)
    if kind == "date":
        pattern = _unquoted(rest[0]) if rest else "yyyy-MM-dd'T'HH:mm:ss"
        return Attribute(name, "1970-01-01", date_format=_date_format(pattern))
    if kind == "{" and len(rest) > 1 and rest[-1] == "}":
        choices = [_unquoted(token).strip() for token in rest[:-1]]
        return Attribute(name, choices[0], frozenset(choices))
    if kind == "{":
        raise ValueError(f"the values of {quoted([name])} must be listed between braces, on one line")
    raise ValueError(f"{quoted([name])} has the ARFF type {quoted([kind])}, which is not read")


def _date_format(pattern: str) -> str:
    """Translate a Java date pattern for strptime."""

    def field(found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith("'"):  # Quoted text is literal, and '' is an apostrophe.
            return token.strip("'") or "'"
        if token not in _DATE_FIELDS:
            raise ValueError(f"{quoted([token])} in a date format is not read")
        return _DATE_FIELDS[token]

    return re.sub(r"'[^']*'|([A-Za-z])\1*", field, pattern.replace("%", "%%"))


def _parse_date(text: str, date_format: str, first_year: int | None) -> datetime:
    """By default, as in Java, a two-digit year is within 80 years before today or 20 after."""
    try:
        moment = datetime.strptime(text, date_format)
    except ValueError:  # Java takes a year that is written in full, whatever the pattern.
        return datetime.strptime(text, date_format.replace("%y", "%Y"))
    if "%y" not in date_format:
        return moment
    today = datetime.now()
    first_year = first_year or today.year - 80 + ((moment.month, moment.day) <= (today.month, today.day))
    return moment.replace(year=first_year + (moment.year - first_year) % 100)


def _row(line: str, attributes: list[Attribute], origin: Origin, number: int) -> list[str | None]:
    """The line's cells, or an empty list if it is a comment."""
    first_year = origin.dialect.cell_rules.arff_first_year
    try:
        if not (tokens := _tokens(line)):
            return []
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
                raise ValueError("the row has an ARFF instance weight, which is not read")
            del tokens[-3:]
        if tokens[0] == "{":
            return _sparse_row(tokens, attributes, first_year)
        if len(tokens) != len(attributes):
            raise ValueError(
                f"the row has {count(len(tokens), 'value')}, but the header has {len(attributes)}"
            )
        return [
            attribute.cell(token, first_year) for attribute, token in zip(attributes, tokens, strict=True)
        ]
    except ValueError as error:
        raise origin.error(f"{error}.", number) from None


def _sparse_row(tokens: list[str], attributes: list[Attribute], first_year: int | None) -> list[str | None]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("a sparse row is {index value, index value}")
    cells, last = [attribute.default for attribute in attributes], -1
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not index.isdecimal() or not last < int(index) < len(cells):
            raise ValueError(f"indices must rise from 0 to {len(cells) - 1}, and {quoted([index])} does not")
        last = int(index)
        cells[last] = attributes[last].cell(token, first_year)
    return cells


def _tokens(line: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(line)
    if "'" in tokens or '"' in tokens:
        raise ValueError("a quote is not closed")
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
