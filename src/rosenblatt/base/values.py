"""How one cell becomes a value: a number, a date, a time or a category's key.

This file needs only the standard library. `docs/data.md` states its rules.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal
from fractions import Fraction
from typing import ClassVar, Literal, NamedTuple
from unicodedata import normalize

from rosenblatt.base.spellings import ERROR_TEXTS

DAY = 86_400  # seconds
LONGEST_CELL = 400  # A cell of this length or more is no quantity, unless it is a plain number.
LONGEST_NUMBER, HUGE_EXPONENT = 1000, r"[0-9.][eE][+-]?0*[1-9][0-9]{3}"
TOO_LONG = (
    f"is too long to work with exactly. The limits are {LONGEST_NUMBER:,} digits and an exponent of 999."
)


@dataclass(frozen=True)
class Notation:
    """What a column holds, and how that is written.

    A model file that lacks a field gets its default, so the defaults must never change.
    """

    kind: Literal["number", "date", "time", "category", "text", "libsvm"]
    mark: str | None = None  # the decimal mark or the date order, if the training data showed one
    unit: str = ""
    by_characters: bool = False  # whether a text also gives character trigrams, as short codes do
    first_year: int = 1950  # the earliest year that a two-digit year can stand for
    truths: bool = True  # whether TRUE is 1 and FALSE is 0
    # 85% in a column with no unit, and 85 in a column of percentages, may each mean 85 or 0.85.
    # The larger is meant if it is within this limit. With no limit, 85% is 0.85 and 85 is 85.
    percent_limit: float | None = None
    short_times: Literal["h:mm", "m:ss", "unclear"] = "h:mm"  # what 12:30 means; "unclear" reads as h:mm
    dotted_times: bool = False  # whether the time after a date may be written as 15.06
    as_typed: bool = False  # whether categories differ whenever their text does, as 038 and 38 do
    not_missing: tuple[str, ...] = ()  # categories such as NA, which elsewhere mean a missing value
    ngrams: bool = False  # whether a text also gives pairs of words, and fragments of each word
    one_i: bool = False  # whether İ and ı in a text count as i, so that Turkish matches in any case

    # Only `format_1.py` changes these.
    error_texts: ClassVar[frozenset[str]] = frozenset(ERROR_TEXTS)  # cells that count as empty
    date_orders: ClassVar[tuple[str, ...]] = ("dmy", "mdy", "ymd")
    votes_alone: ClassVar[bool] = False  # whether other columns have no say in its decimal mark
    has_vectorised_rules: ClassVar[bool] = True  # whether the shortcuts in `cells.py` follow its rules

    @property
    def is_quantity(self) -> bool:
        return self.kind in ("number", "date", "time")

    @property
    def marks(self) -> tuple[str, ...]:
        """The decimal marks or date orders that its cells could be written with, the usual one first."""
        return (".", ",") if self.kind == "number" else self.date_orders if self.kind == "date" else ()

    def number(self, text: str, mark: str | None) -> str | None:
        """The number as Python would write it, with no digit lost."""
        if (mark or self.mark) == "." and not self.unit and _PLAIN.fullmatch(text):
            return text
        if self.truths and not self.unit and text.lower() in TRUTHS:
            return TRUTHS[text.lower()]
        mark = mark or own_mark(text, self) or "."
        parts = number_parts(text)
        if parts and _fits(parts.unit, self.unit) and (number := _join(parts, mark)):
            if self.percent_limit is None or {parts.unit, self.unit} != {"%", ""}:
                return number
            larger = _join(parts.shifted(2), mark) if parts.unit else number
            smaller = number if parts.unit else _join(parts.shifted(-2), mark)
            return larger if larger and abs(float(larger)) <= self.percent_limit else smaller
        is_plain = _PLAIN.fullmatch(text) and (mark == "." or "." not in text)
        return text if is_plain and _fits("", self.unit) else None

    def seconds(self, text: str, mark: str | None) -> int | Fraction | None:
        """A date's seconds since 1970 in UTC, a time's seconds since midnight, or a duration's length."""
        if len(text) >= LONGEST_CELL:
            return None
        plain = normalize("NFKC", text).lower().replace("−", "-")
        plain = " ".join(plain.replace("時半", "時30分").replace("時間半", "時間30分").split())
        if self.kind == "time":
            return _time(plain, self)
        order = mark or own_mark(text, self)
        moment = _moment(plain, self, order)
        # This is only the second try, since 15.06.23 may be the date itself.
        if moment is None and self.dotted_times and (clock := re.fullmatch(_DOTTED_CLOCK, plain)):
            return _moment(f"{clock[1]} {clock[2].replace('.', ':', 2)}{clock[3]}", self, order)
        return moment

    def for_voting(self) -> "Notation":
        """The notation under which its cells vote for a mark."""
        return self


def quantity(cell: object, notation: Notation, mark: str | None = None) -> float | None:
    """The float nearest to a cell's number, days since 1970 or seconds; None if it has none.

    `mark` is the one that the cell's file has settled. Without it, the cell is read as `own_mark` says.
    """
    if notation.kind == "number":
        text = plain_number(cell, notation, mark)
        return None if text is None else float(text)
    value = seconds(cell, notation, mark)
    try:
        return None if value is None else float(value / (DAY if notation.kind == "date" else 1))
    except OverflowError:
        return math.inf


def exact_quantity(cell: object, notation: Notation, mark: str | None = None) -> Fraction | None:
    """As `quantity`, with no rounding. Raises OverflowError for a number that is infinite or too long."""
    if notation.kind != "number":
        value = seconds(cell, notation, mark)
        return None if value is None else Fraction(value, DAY if notation.kind == "date" else 1)
    if (text := plain_number(cell, notation, mark)) is None:
        return None
    if len(text) > LONGEST_NUMBER or re.search(HUGE_EXPONENT, text):
        raise OverflowError(f"The number {TOO_LONG}")
    return Fraction(Decimal(text))


def readings(cell: str, notation: Notation) -> dict[str, float]:
    """The cell's value under each decimal mark or date order that can read it."""
    values = {mark: quantity(cell, notation, mark) for mark in notation.marks}
    return {mark: value for mark, value in values.items() if value is not None}


def own_mark(cell: str, notation: Notation) -> str | None:
    """The mark for a cell that stands alone: the notation's if that reads it, or else the one that does."""
    if notation.mark and quantity(cell, notation, notation.mark) is not None:
        return notation.mark
    found = readings(cell, notation)
    # Fall back on the usual mark. Among dates, only those written with dots have a usual order.
    if len(set(found.values())) == 1 or notation.kind == "number" or re.match(DOTTED_DATE, cell):
        return next(iter(found), None)
    return None


# Numbers

TRUTHS = {"true": "1", "false": "0"}
# The digits of a number, for each decimal mark. Polars reads these patterns too.
DIGITS = {
    ".": r"(?:[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+",
    ",": r"(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+",
}
SEPARATORS = {".": ",", ",": "."}  # the thousands separator for each decimal mark
_PLAIN = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)", re.I | re.A)
_MINUSES = str.maketrans("−–‐▲△", "-----")
_POWERS = {"": 0, "千": 3, "万": 4, "百万": 6, "千万": 7, "億": 8, "百億": 10, "千億": 11, "兆": 12}
_POWER = "[百千]?[万億]|[千兆]"
_SYMBOLS = "$€£¥¢₹₩₽₺₫₱₪฿"
_CODES = "usd|eur|gbp|jpy|aud|brl|cad|chf|cny|czk|dkk|hkd|inr|krw|mxn|nok|nzd|pln|rub|sek|sgd|twd|zar"
_CURRENCY = rf"[{_SYMBOLS}]|[a-z]{{1,2}}\$|{_CODES}|kr|rs|zł|元"
_SAME_UNIT = {"\\": "¥", "円": "¥", "jpy": "¥", "yen": "¥", "usd": "$", "us$": "$", "ドル": "$"}
_SAME_UNIT |= {"eur": "€", "euro": "€", "gbp": "£", "percent": "%", "lbs": "lb", "hrs": "hr", "yrs": "yr"}
_MAGNITUDES = {"k", "M", "b", "bn", "mn", "Mn", "mio", "Mio", "thousand", "million", "billion"}
# Only a currency may come before the digits, since A1 and Room 12 are names. Ordinals such as 4th are too.
_NUMBER = (
    rf"(?i)(?P<sign>[+-]?) *(?:(?P<before>{_CURRENCY}|[\\%]|rs\.) *(?P<inner_sign>[+-]?))?"
    rf"(?P<large>(?:[0-9.,]+(?:{_POWER}))*)(?P<digits>[0-9.,]*)(?:e(?P<exponent>[+-]?[0-9]+))?(?<![ +-])"
    rf" *(?!(?:nd|rd|th)$)(?P<after>(?:(?:[^\W\d_]|[{_SYMBOLS}%‰°/])(?:[^\W\d_]|[{_SYMBOLS}°/.·]){{0,11}}"
    r"(?:(?<=m)[23])?)?) *(?P<last_sign>-?)"
)
_EXACT = Context(prec=2 * LONGEST_CELL)


class NumberParts(NamedTuple):
    negative: bool
    terms: list[tuple[str, int]]  # digits, each with a power of ten: 1万2000 has two
    unit: str

    def shifted(self, places: int) -> "NumberParts":
        """The number times this power of ten."""
        return self._replace(terms=[(digits, power + places) for digits, power in self.terms])


def plain_number(cell: object, notation: Notation, mark: str | None = None) -> str | None:
    """The cell's number as Python would write it, with no digit lost."""
    if isinstance(cell, str):
        return notation.number(cell.strip(), mark)
    return notation.number(str(int(cell) if isinstance(cell, bool) else cell), ".")


def number_parts(cell: str) -> NumberParts | None:
    """A number's sign, digits and unit, whatever its decimal mark."""
    if len(cell) >= LONGEST_CELL:
        return None
    text = normalize("NFKC", cell)
    if re.search("[0-9][²³¹⁰-⁻]", cell):  # 10² is not 102.
        return None
    text = re.sub(r"(?<=[0-9])[ '’](?=[0-9]{3}(?![0-9]))", "", text.translate(_MINUSES))
    if bracketed := re.fullmatch(r"([^0-9()]*)\( *([^()]*[0-9][^()]*)\)([^0-9()]*)", text):
        text = "-" + "".join(bracketed.groups())
    if not (found := re.fullmatch(_NUMBER, " ".join(text.split()))):
        return None
    signs = found["sign"] + (found["inner_sign"] or "") + found["last_sign"]
    before, after = _unit(found["before"] or ""), _unit(found["after"])
    unit = after if before == after else before + after
    terms = [
        (digits, _POWERS[power]) for digits, power in re.findall(f"([0-9.,]+)({_POWER})", found["large"])
    ]
    terms += [(found["digits"], 0)] if found["digits"] else []
    if len(signs) > 1 or not terms or (found["exponent"] and found["large"]):
        return None
    shift = int(found["exponent"] or 0) - 2 * (unit == "%")
    return NumberParts(signs == "-", terms, unit).shifted(shift)


def _join(parts: NumberParts, mark: str) -> str | None:
    if not all(re.fullmatch(DIGITS[mark], digits) for digits, _ in parts.terms):
        return None
    first, *others = (
        digits.replace(SEPARATORS[mark], "").replace(",", ".") + (f"e{power}" if power else "")
        for digits, power in parts.terms
    )
    for term in others:
        first = str(_EXACT.add(Decimal(first), Decimal(term)))
    return "-" * parts.negative + first


def _unit(written: str) -> str:
    """One spelling for each unit. Letter case counts only in a short unit's M, since MW is not mW."""
    unit = written.rstrip(".").lower()
    unit = unit.removesuffix("s") if len(unit) > 3 and unit.isalpha() else unit
    unit = "M" + unit[1:] if written.startswith("M") and len(unit) <= 3 and unit != "mxn" else unit
    return _SAME_UNIT.get(unit, unit)


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def _fits(unit: str, column_unit: str) -> bool:
    """Whether a number in this unit can stand in the column."""
    if not unit:  # A workbook drops the unit from 5 kg and $5, but it stores 5k as 5000.
        return column_unit.strip(_SYMBOLS) not in _MAGNITUDES
    return unit == column_unit or (not column_unit and (unit == "%" or is_currency(unit)))


# Dates and times

DOTTED_DATE = r"[0-9]{1,2}\."
SHORT_TIME = r"^(-?)([0-9]+):([0-5][0-9])$"  # either hours and minutes, or minutes and seconds
_EPOCH = date(1970, 1, 1).toordinal()
_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_NAME = rf"(?:{'|'.join(_MONTH_NUMBERS)})[a-z]*"
_ERAS = {"令和": 2019, "平成": 1989, "昭和": 1926, "大正": 1912, "明治": 1868}
_ERAS |= dict(zip("rhstm", _ERAS.values(), strict=True))
_ERA = rf"({'|'.join(_ERAS)})\.? ?([0-9]{{1,2}}|元)(?= ?年|[-/.] ?[0-9]+[-/.] ?[0-9])"
_WEEKDAY = (
    r"\(?\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b\.?\)?"
    r"|\([月火水木金土日](?:曜日?)?\)|[月火水木金土日]曜日?"
)
_D, _M, _Y = r"(?P<d>[0-9]{1,2})", r"(?P<m>[0-9]{1,2})", r"(?P<y>[0-9]{4}|[0-9]{2})"
_NTH, _NAMED, _FULL_YEAR = rf"{_D}(?:st|nd|rd|th)?", rf"(?P<m>{_NAME})\.?", r"(?P<y>[12][0-9]{3})"
_SHORT_YEAR, _GAP = r"(?P<y>[0-9]{2})", r"[-/.] ?"
_ORDERED_DAYS = {
    "dmy": _D + _GAP + _M + _GAP + _Y,
    "mdy": _M + _GAP + _D + _GAP + _Y,
    "ymd": _SHORT_YEAR + _GAP + _M + _GAP + _D,
}
_PLAIN_DAYS = [
    rf"(?P<y>[0-9]{{4}}|[0-9]{{2}}(?=年)) ?[-/.年] ?(?P<m>[0-9]{{1,2}}|{_NAME}) ?[-/.月] ?{_D}[日.]?",
    rf"{_NTH}[-/. ]*{_NAMED}[-/, ]*{_Y}",
    rf"{_NAMED}[-/ ]+{_NTH}[-/, ]+{_Y}",
    rf"{_FULL_YEAR} ?[-/年] ?{_M}月?",
    rf"{_M}[-/]{_FULL_YEAR}",
    rf"{_NAMED}[-/, ]*{_FULL_YEAR}",
    rf"{_FULL_YEAR}[-/ ]{_NAMED}",
    rf"{_NAMED}(?:-| ?['’]){_SHORT_YEAR}",  # A space is not allowed, since Jan 21 may be a day.
]
_CLOCK = (
    r"(?:(?P<japanese_half>午前|午後) ?)?(?<![0-9:])(?P<hour>[0-9]+)"
    r"(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"|時(?: ?(?P<japanese_minute>[0-9]{1,2})分(?: ?(?P<japanese_second>[0-9]{1,2}(?:\.[0-9]+)?)秒)?)?"
    r"|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
_DOTTED_CLOCK = r"([^:]+)[ t-]([0-9]{1,2}\.[0-9]{2}(?:\.[0-9]{2}(?:[.,][0-9]+)?)?)((?:[ +apz-][^/]*)?)"
_ZONE = r" ?(?P<zone>z|utc|gmt|jst)? ?(?:(?P<sign>[+-])(?P<hours>[0-9]{1,2})(?::?(?P<minutes>[0-5][0-9]))?)?"
_AMOUNT = r"([0-9]+(?:\.[0-9]+|,(?![0-9]{3}(?![0-9]))[0-9]+)?)"  # 1,500 is ambiguous, so it is left out.
_SPANS: dict[str, int | Fraction] = {
    "w|weeks?|週間": 7 * DAY,
    "d|days?|日間?": DAY,
    "h|hrs?|hours?|時間": 3600,
    "m|mins?|minutes?|分間?": 60,
    "s|secs?|seconds?|秒間?": 1,
    "ms": Fraction(1, 10**3),
    "[uμ]s": Fraction(1, 10**6),
    "ns": Fraction(1, 10**9),
}
_DURATION = "".join(f"(?:{_AMOUNT} ?(?:{names}),? ?)?" for names in _SPANS)
# The only words with which a number, a date or a time can start.
_FIRST_WORD = re.compile(rf"{_CURRENCY}|{_NAME}|{_WEEKDAY}|{_ERA}|pt?[0-9.,]")


def is_plain_name(cell: str) -> bool:
    """Whether a glance shows that it is no number, date or time, as with gene12 or 1007_s_at."""
    return "_" in cell or (cell.isascii() and cell[:1].isalpha() and not _FIRST_WORD.match(cell.lower()))


def seconds(cell: object, notation: Notation, mark: str | None = None) -> int | Fraction | None:
    """`Notation.seconds` for a cell of any type."""
    return notation.seconds(str(cell).strip(), mark)


def _moment(text: str, notation: Notation, order: str | None) -> int | Fraction | None:
    time: int | Fraction = 0
    if clock := re.search(_CLOCK + _ZONE, text):
        if int(clock["hour"]) > 24 or not _is_valid(clock):
            return None
        offset = 3600 * int(clock["hours"] or 0) + 60 * int(clock["minutes"] or 0)
        offset = 9 * 3600 if clock["zone"] == "jst" else -offset if clock["sign"] == "-" else offset
        time = _since_midnight(clock) - offset
        text = re.sub(r"(?<=[0-9日])[ t,]+$| at $", "", text[: clock.start()]) + " " + text[clock.end() :]
    day = _day(re.sub(_WEEKDAY, "", text).strip(" ,"), notation, order)
    return None if day is None else day * DAY + time


def _day(text: str, notation: Notation, order: str | None) -> int | None:
    """Days since 1970. A month alone stands for its first day."""
    if era := re.match(_ERA, text):
        text = str(_ERAS[era[1]] - 1 + int(era[2].replace("元", "1"))) + text[era.end() :]
    forms = [_ORDERED_DAYS[order], *_PLAIN_DAYS] if order in _ORDERED_DAYS else _PLAIN_DAYS
    if not (found := next(filter(None, (re.fullmatch(form, text) for form in forms)), None)):
        return None
    year, month = int(found["y"]), _MONTH_NUMBERS.get(found["m"][:3]) or int(found["m"])
    if found["m"].isalpha() and not _MONTHS[month - 1].startswith(found["m"]):
        return None
    if len(found["y"]) == 2:
        year = notation.first_year + (year - notation.first_year) % 100
    try:
        return date(year, month, int(found.groupdict().get("d", 1))).toordinal() - _EPOCH
    except ValueError:
        return None


def _time(text: str, notation: Notation) -> int | Fraction | None:
    if notation.short_times == "m:ss" and (short := re.match(SHORT_TIME, text)):
        return (-1 if short[1] else 1) * (60 * int(short[2]) + int(short[3]))
    if clock := re.fullmatch(rf"(?:(?P<days>-?[0-9]+) days?,? \+?|(?P<minus>-))?{_CLOCK}", text):
        time = int(clock["days"] or 0) * DAY + _since_midnight(clock)
        return None if not _is_valid(clock) else -time if clock["minus"] else time
    if lap := re.fullmatch(r"([0-9]+):([0-5][0-9][.,][0-9]+)", text):  # Only seconds have a fraction.
        return 60 * int(lap[1]) + _amount(lap[2])
    sign, text = (-1, text[1:]) if text.startswith("-") else (1, text)
    if iso := re.fullmatch(r"p([0-9.,wd]*)(?:t([0-9.,hms]+))?", text):  # An M before the T would be a month.
        text = iso[1] + (iso[2] or "")
    if not text or not (spans := re.fullmatch(_DURATION, text)):
        return None
    amounts = (_amount(amount) for amount in spans.groups())
    return sign * sum(amount * size for amount, size in zip(amounts, _SPANS.values(), strict=True) if amount)


def _since_midnight(clock: re.Match[str]) -> int | Fraction:
    hour = int(clock["hour"])
    if half := clock["half"] or clock["japanese_half"]:
        hour = hour % 12 + 12 * (half in ("p", "午後"))
    minute = int(clock["minute"] or clock["japanese_minute"] or 0)
    return 3600 * hour + 60 * minute + _amount(clock["second"] or clock["japanese_second"])


def _is_valid(clock: re.Match[str]) -> bool:
    second = _amount(clock["second"] or clock["japanese_second"])
    minute = int(clock["minute"] or clock["japanese_minute"] or 0)
    return minute < 60 and second < 61  # There is room for a leap second.


def _amount(digits: str | None) -> int | Fraction:
    return int(digits or 0) if not digits or digits.isdigit() else Fraction(digits.replace(",", "."))


# Categories

PADDED_NUMBER = r"0*([0-9]+?)(?:\.0+)?"
MISSING_WORDS = ["NA", "N/A", "n/a", "NULL", "null", "?"]  # People also type these as values.
RESPELT_KEYS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}
RESPELT_KEYS |= dict.fromkeys([*MISSING_WORDS, "#N/A", "NaN", "nan", "<NA>"], "")
CATEGORY = Notation("category")


def category_key(cell: object, notation: Notation = CATEGORY) -> str:
    """Text that is the same however the cell was saved: 007, 7 and 7.0 agree, as do True and TRUE."""
    text = "" if cell is None else str(cell).strip()
    if notation.as_typed or (text := normalize("NFKC", text)) in notation.not_missing:
        return text
    whole = re.fullmatch(PADDED_NUMBER, text)
    return whole[1] if whole else RESPELT_KEYS.get(text, text)


def loose_key(key: str, notation: Notation) -> str:
    """The key without letter case or a final full stop. Short codes are left alone, since Aa is not AA."""
    if notation.as_typed:
        return key
    plain = key.lower().removesuffix(".")
    if notation.truths and plain in TRUTHS:
        return TRUTHS[plain]
    return plain if len(plain) > 2 or plain == "no" else key


class Spellings:
    """Matches a stored number, such as a data frame's, with the categories that were typed as text."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.by_value: dict[Decimal | None, list[str]] = {}
        for key in keys:
            self.add(key)

    def add(self, key: str) -> None:
        if (value := self._value(key)) is not None:
            self.by_value.setdefault(value, []).append(key)

    def key(self, text: str, is_float: bool) -> str:
        """The category with this number's value. If several have it, the key names them and matches none."""
        keys = self.by_value.get(self._value(text), [])
        if not keys:
            return text.removesuffix(".0")
        if len(keys) == 1:
            return keys[0]
        # A float tells nothing by its text, since one missing value turns a column's 250 into 250.0.
        return text if text in keys and not is_float else f"{text} ({' or '.join(keys)})"

    @staticmethod
    def _value(text: str) -> Decimal | None:
        text = TRUTHS.get(text.lower(), text)
        return Decimal(text) if _PLAIN.fullmatch(text) and not re.search(HUGE_EXPONENT, text) else None
