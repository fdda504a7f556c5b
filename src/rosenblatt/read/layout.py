"""Sniffing a table's layout: where it starts, and which lines name its columns. This is done once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rosenblatt.base.reporter import option
from rosenblatt.base.spellings import name_key
from rosenblatt.base.text import quoted
from rosenblatt.read.cell_patterns import is_comment, is_missing, is_value, looks_like_number
from rosenblatt.read.column_profile import (
    UNIT,
    Column,
    columns_of,
    counts_up,
    describes_columns,
    header_votes,
    is_ruled_line,
)
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Origin, check_width, column_names, distinct_names, unnamed

MAX_TITLE_ROWS, MAX_HEADER_ROWS = 50, 5
ROWS_PER_HEADER = 10  # at least, where only its rarity tells a repeated header from a repeated row
ROW_NAMES = "row.names"  # as R calls them
Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Layout:
    """Where a table's cells are in its lines. `rows.py` applies it."""

    names: list[str]
    named: bool
    header_lines: list[list[str]]  # units and further names, below the names
    first_line: int  # of the data
    margin: int  # empty columns on the left
    spare: int  # empty columns on the right
    columns: list[Column]
    # The `row_key` of each line above the data, with the column and text of its first cell.
    repeats: Mapping[tuple[str, ...], tuple[int, str]]
    for_model: bool
    advice: str  # for a row of the wrong length


def row_key(row: Sequence[str]) -> tuple[str, ...]:
    """What a line says, whatever its padding and letter case. Joined files keep their byte-order marks."""
    return tuple(cell.lstrip("\ufeff").strip('"').lower() for cell in row if cell)


def find_layout(
    head: list[Row], options: ReadOptions, origin: Origin, delimiter: str | None = None
) -> Layout:
    """Judge from the first rows, and note in `origin` the lines above the data."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in head]
    rows = [row for row in rows if any(row[1])]
    if not rows:
        raise origin.error("the file is empty.")
    width = _usual_width(rows, options)
    check_width(width, origin)
    known = _known_header(rows, width, options, origin)
    start = _first_row(rows, width, options) if known is None else known
    (line, first), *body = rows[start:]
    if _lacks_row_names(first, body, width) and not (delimiter == "," and _are_split_numbers(body)):
        first = [ROW_NAMES, *first]
        origin.notes.append(f"The header is one name short, so the first column is taken for {ROW_NAMES}.")

    margin, end = _used_columns(first, body, width)
    lacks_header = options.trained and known is None and len(options.trained.columns) - width in (0, 1)
    if lacks_header or (origin.is_paused and len(body) < MAX_TITLE_ROWS):
        margin, end = 0, width  # Any of a model's columns may be empty in a few rows.
    advice = ""
    if len(first) != width and (len(first) < end or any(first[end:])):
        # The first row sets the width, so that the error names the first row that differs from it.
        advice = _header_advice(body, width, origin)
        margin, width, end = 0, len(first), len(first)
    first = first[margin:end]
    table = [(at, cells[margin:end]) for at, cells in body if len(cells) == width]
    repeated = _may_be_repeated_header(first, [cells for _, cells in table])
    label = _label_index(first, options)
    extra, columns = _header_lines(
        _without_repeats(first, table) if repeated else table, body, first, options
    )

    named = known is not None or _is_header(first, columns, options, origin, line)
    if not named:
        extra, columns = [], columns_of([first, *(cells for _, cells in table)], len(first))
        while start and _is_data(rows[start - 1], rows[start], columns, margin, width, label, options):
            start -= 1
    elif known is None:
        _refuse_stacked_header((line, first), extra, origin)

    extra_lines = [at for at, _ in extra]
    first_data = [at for at, _ in rows].index(extra_lines[-1]) + 1 if extra else start + named
    for row in rows[:start]:
        origin.skipped.add("the title above the table", *row)
    for row in rows[start + named : first_data]:
        origin.skipped.add(
            "units or further names below the header" if row[0] in extra_lines else "comments", *row
        )
    header_lines = [cells for _, cells in extra]
    header = [
        next(filter(_is_name, cells), "") or cells[0] for cells in zip(first, *header_lines, strict=True)
    ]
    names = column_names(header, origin) if named else [unnamed(index) for index in range(len(first))]
    last_above = rows[first_data - 1][0] if first_data else 0
    first_line = next((at for at, _ in head if at > last_above), head[-1][0] + 1)
    above = [cells[margin:end] if len(cells) == width else cells for _, cells in rows[:first_data]]
    repeats = _repeats(above, [cells for _, cells in table], columns, label)
    for_model = options.trained is not None
    return Layout(
        names, named, header_lines, first_line, margin, width - end, columns, repeats, for_model, advice
    )


def _used_columns(first: list[str], body: list[Row], width: int) -> tuple[int, int]:
    """The range of columns, without the empty ones on each side."""
    whole = [cells for _, cells in body if len(cells) == width and not _is_lone_remark(cells)]
    used = [any(column) for column in zip((first + [""] * width)[:width], *whole, strict=True)]
    return (used.index(True), width - used[::-1].index(True)) if any(used) else (0, width)


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and not is_ruled_line([cell])


def _label_index(header: list[str], options: ReadOptions) -> int | None:
    """Where the label is, when training. A model's new rows need not have one."""
    if options.trained:
        return None
    keys, label = [name_key(name) for name in distinct_names(header)], name_key(options.label)
    if options.label is not None and label in keys:
        return keys.index(label)
    return int(label) - 1 if label.isdecimal() and 0 < int(label) <= len(keys) else len(keys) - 1


def _has_ordinary_class(row: list[str], table: list[list[str]], label: int | None) -> bool:
    """Whether a different row has the same label, which makes this one data."""
    if label is None or label >= len(row) or is_missing(row[label]):
        return False
    return any(other[label] == row[label] and row_key(other) != row_key(row) for other in table)


def _repeats(
    above: list[list[str]], table: list[list[str]], columns: list[Column], label: int | None
) -> dict[tuple[str, ...], tuple[int, str]]:
    """The lines above the data that would be out of index below it too."""
    repeats = {}
    for cells in above:
        index, text = next(((index, cell) for index, cell in enumerate(cells) if cell), (0, ""))
        is_word_among_words = len(columns) == 1 and not columns[0].numeric
        is_stray = any(map(Column.is_stray_word, columns, cells))
        if text and not is_word_among_words and (is_stray or not _has_ordinary_class(cells, table, label)):
            repeats[row_key(cells)] = min(index, len(columns) - 1), text
    return repeats


def _usual_width(rows: list[Row], options: ReadOptions) -> int:
    """The commonest number of cells. Lines of one cell may outnumber the rows of a small table."""
    below = [cells for line, cells in rows if line >= (options.header_line or 0)] or [rows[-1][1]]
    widths = [len(cells) for cells in below[::-1] if not is_comment(cells[0])] or [len(below[-1])]
    several = [width for width in widths if width > 1]
    return Counter(several if len(several) > 1 else widths).most_common(1)[0][0]


def _known_header(rows: list[Row], width: int, options: ReadOptions, origin: Origin) -> int | None:
    """The index of the row that the user named, or that holds the names that the user or a model knows."""
    if options.header_line is not None:
        lines = [line for line, _ in rows]
        if options.header is False:
            raise origin.error(f"give {option('header_line')} or {option('header', False)}, not both.")
        if options.header_line not in lines:
            cause = f"{option('header_line')} must be a {origin.unit} near the top that is not blank"
            raise origin.error(f"{cause}, and {options.header_line} is not.")
        return lines.index(options.header_line)
    known = {name_key(name) for name in options.known_names if not is_value(name)}
    if options.header is False or not known:
        return None
    found = []
    for index, (_, cells) in enumerate(rows[: 1 if options.prose and width == 1 else MAX_TITLE_ROWS]):
        names = known.intersection(map(name_key, distinct_names(cells)))
        if names and len(cells) >= width - 1 and (len(cells) > 1 or width == 1 or not index):
            below = columns_of([row for _, row in rows[index + 1 :] if len(row) == len(cells)], len(cells))
            # A cell of data may happen to be a column's name, as "y" for yes is.
            mostly = 2 * len(names) > sum(map(bool, cells))
            votes = header_votes(cells, below)
            if mostly or votes > 0 or (votes == 0 and not index and not any(map(is_value, cells))):
                found.append((len(names), -index))
            if len(names) == len(known):
                break
    return -max(found)[1] if found else None


def _first_row(rows: list[Row], width: int, options: ReadOptions) -> int:
    """The index of the first row that is no comment or title."""
    if width == 1 and options.trained:
        return 0
    start = next((index for index, row in enumerate(rows) if not _is_remark(row[1], width)), 0)
    start += _count_titles(rows[start:], width)
    first, *below = [cells for _, cells in rows[start:] if len(cells) == width] or [[]]
    if _may_be_repeated_header(first, below):
        below = [cells for cells in below if cells != first]
    is_header = bool(below) and header_votes(first, columns_of(below, width)) > 0
    full = next((index for index in range(start, len(rows)) if len(rows[index][1]) == width), start)
    if is_header and full < start + MAX_TITLE_ROWS and not any(map(is_value, first)):
        return full  # Whatever is above a header, and is of another width, is a title.
    if start and not is_header and is_comment(rows[start - 1][1][0]) and all(rows[start - 1][1]):
        return start - (len(rows[start - 1][1]) == width)  # NumPy writes the header as a comment.
    return start


def _may_be_repeated_header(first: list[str], below: list[list[str]]) -> bool:
    """Whether the row's copies should have no say in judging it, as joined files repeat their header."""
    others = [cells for cells in below if cells != first]
    if len(others) == len(below) or len(first) < 2:
        return False
    stray = any(map(Column.is_stray_word, columns_of(others, len(first)), first))
    return stray or (len(others) >= ROWS_PER_HEADER * (len(below) - len(others)) and not _values(first))


def _without_repeats(header: list[str], table: list[Row]) -> list[Row]:
    """The rows, less the header's copies and whatever comes again below them, as units do."""
    top, kept = [cells for _, cells in table[:MAX_HEADER_ROWS]], []
    expected: list[list[str]] = []
    for line, cells in table:
        if cells == header:
            expected = top
        elif expected[:1] == [cells]:
            expected = expected[1:]
        else:
            expected = []
            kept.append((line, cells))
    return kept


def _is_remark(cells: list[str], width: int) -> bool:
    if len(cells) != width:
        return cells[0].startswith(("#", "%", "//", "sep="))
    return is_comment(cells[0]) and not all(map(is_value, cells[1:] or [""]))


def _is_lone_remark(cells: list[str]) -> bool:
    return " " in cells[0] and len(cells) > 1 and not any(cells[1:])


def _count_titles(rows: list[Row], width: int) -> int:
    """Titles are the leading rows that fill only the start of a row, with words."""
    filled = [sum(map(bool, cells)) for _, cells in rows[::-1] if len(cells) == width]
    usual = Counter([n for n in filled if n > 1] or filled or [width]).most_common(1)[0][0]
    most = min(MAX_TITLE_ROWS, len(rows) - 1)
    for index, (line, cells) in enumerate(rows[:most]):
        words = [cell for cell in cells if cell]
        ahead = min(index + 3, len(rows) - 1)
        set_apart = rows[ahead][0] - line > ahead - index
        lone = len(words) == 1 and (usual > 1 or len(cells) < width) and (bool(cells[0]) or usual > 2)
        short = (
            len(words) < usual
            and (2 * len(words) <= usual or set_apart)
            and (len(cells) < width or not cells[-1])
        )
        if looks_like_number(words[0]) or not (lone or short or _is_remark(cells, width)):
            return index
        if _lacks_row_names(cells, rows[index + 1 :], width):
            return index
    return most


def _lacks_row_names(first: list[str], body: list[Row], width: int) -> bool:
    """R writes a name for each row, but none above them."""
    if len(first) != width - 1 or not all(first):
        return False
    numbered = [cells[0] for _, cells in body] == [str(number + 1) for number in range(len(body))]
    if width < 3 or any(
        map(is_value, first)
    ):  # This could be a title or a short row, so more proof is needed.
        return numbered and len(body) > 1 and (width > 2 or " " not in first[0])
    rows = [cells for _, cells in body if len(cells) == width]
    names = {cells[0] for cells in rows if cells[0].isdecimal() or not looks_like_number(cells[0])}
    if not rows or len(names) < len(rows) or not any(cells[-1] for cells in rows):
        return False
    below = columns_of(rows[1:], width)
    return len(rows) == len(body) == 1 or (len(rows) > 1 and header_votes(rows[0], below) <= 0)


def _are_split_numbers(body: list[Row]) -> bool:
    """An unquoted decimal comma also makes each row one cell longer than the header."""
    starts = [cells[:2] for _, cells in body if len(cells) > 1]
    numbered = [cells[0] for cells in starts] == [str(n + 1) for n in range(len(starts))]
    return not numbered and all((a + b).isdecimal() for a, b in starts)


def _header_lines(
    table: list[Row], body: list[Row], header: list[str], options: ReadOptions
) -> tuple[list[Row], list[Column]]:
    """The lines just below the names that belong to the header, and the columns below those."""
    width, label = len(header), _label_index(header, options)
    data = [
        cells
        for _, cells in table
        if not is_comment(cells[0]) and (width == 1 or any(cells[1:]) or UNIT.fullmatch(cells[0]))
    ]
    columns, extra = columns_of(data, width), list[Row]()
    table, body = ([row for row in rows if not is_comment(row[1][0])] for rows in (table, body))
    for (line, cells), (next_line, _) in zip(table[:MAX_HEADER_ROWS], body, strict=False):
        if line != next_line or cells not in data[:1] or any(map(is_value, cells[1:])):
            break
        below = columns_of(data[1:], width)
        if options.trained:
            belongs = is_ruled_line(cells) or _is_known_line(cells, options.trained.header_lines)
        else:
            is_data = _has_ordinary_class(cells, data, label)
            belongs = not is_data and describes_columns(cells, below, bool(extra))
        if not belongs:
            break
        columns, extra, data = below, [*extra, (line, cells)], data[1:]
    return extra, columns


def _is_known_line(cells: list[str], header_lines: list[list[str]]) -> bool:
    """Whether it is a line of a model's header. A new file may reorder the columns, or lack some."""
    words = set(row_key(cells))
    return any(
        words <= (known := set(row_key(line))) and 2 * len(words) >= len(known) for line in header_lines
    )


def _is_header(
    first: list[str], columns: list[Column], options: ReadOptions, origin: Origin, line: int
) -> bool:
    if options.header is not None:
        return options.header
    values, known = _values(first), {name_key(name) for name in options.known_names}
    if counts_up(values) and sum(name_key(cell) in known for cell in first) > 2:
        return True
    votes = header_votes(first, columns)
    if options.trained:  # The model's names are not here, so one new category is too little evidence.
        stray = any(column.is_stray_word(cell) for cell, column in zip(first, columns, strict=True))
        return votes > 1 or (votes > 0 and stray)
    if votes == 0 and 0 < len(values) < len(first) and any(column.counts.total() >= 3 for column in columns):
        cause = (
            f"{quoted(first)} could be the names of the columns, or data. "
            f"Give {option('header', True)} or {option('header', False)}."
        )
        raise origin.error(cause, line)
    return votes > 0 if votes else not values


def _is_data(
    row: Row, following: Row, columns: list[Column], margin: int, width: int, label: int | None,
    options: ReadOptions,
) -> bool:  # fmt: skip
    """Whether what passed for a title, above a table with no header, is a row of that table."""
    line, cells = row
    if len(cells) != width or any(cells[:margin]):
        return False
    pairs = list(zip(cells[margin:], columns, strict=False))
    if label is not None and pairs[label][0] in columns[label].counts:
        return True
    if any(column.is_stray_word(cell) for cell, column in pairs):
        return False
    if options.trained:
        return True
    is_near = following[0] == line + 1 or any(cell in column.counts for cell, column in pairs)
    return is_near and not is_comment(cells[0])


def _refuse_stacked_header(header: Row, extra: list[Row], origin: Origin) -> None:
    """A row that names more columns than the one above it is no row of units."""
    line, cells = max([header, *extra], key=lambda row: len({c for c in row[1] if c and not is_value(c)}))
    if line != header[0]:
        raise origin.error(
            f"the header takes several {origin.unit}s. If {quoted(filter(None, cells), 4)} "
            f"are the names of the columns, give {option('header_line', line)}.",
            line,
        )


def _header_advice(body: list[Row], width: int, origin: Origin) -> str:
    line = next((line for line, cells in body if len(cells) == width and not _values(cells)), None)
    if line is None:
        return ""
    return f"If {origin.unit} {line} names the columns, give {option('header_line', line)}."


def _values(cells: list[str]) -> list[str]:
    return [cell for cell in cells if is_value(cell)]
