"""Finding where a table starts, and which row names its columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rosenblatt.base.reporter import option
from rosenblatt.base.spellings import name_key
from rosenblatt.base.text import quoted
from rosenblatt.read.cell_patterns import is_comment, is_value, looks_like_number
from rosenblatt.read.column_profile import (
    UNIT,
    Column,
    columns_of,
    counts_up,
    describes_columns,
    header_votes,
)
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.remarks import LeftOut, Remarks
from rosenblatt.read.table import Batch, Origin, check_width, column_names, distinct_names, from_rows, unnamed

MAX_TITLE_ROWS, MAX_HEADER_ROWS = 50, 5
ROWS_PER_HEADER = 10  # at least, where only its rarity tells a repeated header from a repeated row
ROW_NAMES = "row.names"  # as R calls them
Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Layout:
    names: list[str]
    named: bool
    first_line: int  # of the data
    margin: int  # empty columns on the left
    spare: int  # empty columns on the right
    origin: Origin
    remarks: Remarks

    def batch(self, rows: Iterable[Row]) -> Batch:
        """The data among a run of rows. Runs come in order; rows above the table's first are passed over."""
        width, end = len(self.names), self.margin + len(self.names)
        fitted, ragged = {}, {}
        for line, cells in rows:
            if line < self.first_line or not any(cell.strip() for cell in cells):
                continue
            if len(cells) < end or any(cell.strip() for cell in cells[: self.margin] + cells[end:]):
                ragged[line] = [cell.strip() for cell in cells]
                cells = cells[self.margin : end] if any(ragged[line][self.margin : end]) else ["?"]
                fitted[line] = cells + [""] * (width - len(cells))
            else:
                fitted[line] = cells[self.margin : end]
        batch = from_rows(list(fitted.values()), list(fitted), self.names, self.origin)
        return self.remarks.without(batch, ragged)


def find_layout(head: list[Row], options: ReadOptions, origin: Origin) -> Layout:
    """Judge from the first rows."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in head]
    rows = [row for row in rows if any(row[1])]
    if not rows:
        raise origin.error("the file is empty.")
    width = _usual_width(rows, options)
    check_width(width, origin)
    known = _known_header(rows, width, options, origin)
    start = _first_row(rows, width, options) if known is None else known
    (line, first), *body = rows[start:]
    if _lacks_row_names(first, body, width) and not _are_split_numbers(body, origin):
        first = [ROW_NAMES, *first]
        origin.notes.append(f"The header is one name short, so the first column is taken for {ROW_NAMES}.")

    whole = [cells for _, cells in body if len(cells) == width and not _is_lone_remark(cells)]
    used = [any(column) for column in zip((first + [""] * width)[:width], *whole, strict=True)]
    margin, end = (used.index(True), width - used[::-1].index(True)) if any(used) else (0, width)
    if options.trained and known is None and len(options.trained.columns) - width in (0, 1):
        margin, end = 0, width  # the model's columns, which a few rows may all leave empty
    if origin.is_paused and len(body) < MAX_TITLE_ROWS:
        margin, end = 0, width  # rows that are yet to come may fill any column
    advice = ""
    if len(first) != width and (len(first) < end or any(first[end:])):
        # The first row sets the width, so that the error names the first row that differs from it.
        advice = _header_advice(body, width, origin)
        margin, width, end = 0, len(first), len(first)
    first = first[margin:end]
    table = [(at, cells[margin:end]) for at, cells in body if len(cells) == width]
    repeated = _may_be_repeated_header(first, [cells for _, cells in table])
    extra, columns = _rows_of_units(_without_repeats(first, table) if repeated else table, body, len(first))

    named = known is not None or _is_header(first, columns, options, origin, line)
    if not named:
        extra, columns = [], columns_of([first, *(cells for _, cells in table)], len(first))
        while start and _is_sparse_row(rows[start - 1], rows[start], columns, margin, width, options):
            start -= 1
    elif known is None:
        _refuse_stacked_header((line, first), extra, origin)

    left_out = LeftOut(origin)
    for at, cells in rows[:start]:
        left_out.add("the title above the table", at, cells)
    extra_lines = [at for at, _ in extra]
    first_data = [at for at, _ in rows].index(extra_lines[-1]) + 1 if extra else start + named
    for row in rows[start + named : first_data]:
        left_out.add("units or further names below the header" if row[0] in extra_lines else "comments", *row)
    left_out.report()
    names = column_names(first, origin) if named else [unnamed(place) for place in range(len(first))]
    first_line = rows[first_data][0] if first_data < len(rows) else head[-1][0] + 1
    remarks = Remarks(columns, [cells for _, cells in rows[:first_data]], left_out, advice)
    return Layout(names, named, first_line, margin, width - end, origin, remarks)


def _usual_width(rows: list[Row], options: ReadOptions) -> int:
    """Comments, titles and footnotes may outnumber the rows of a small table."""
    below = [cells for line, cells in rows if line >= (options.header_line or 0)] or [rows[-1][1]]
    widths = [len(cells) for cells in below[::-1] if not is_comment(cells[0])] or [len(below[-1])]
    several = [width for width in widths if width > 1]
    return Counter(several if len(several) > 1 else widths).most_common(1)[0][0]


def _known_header(rows: list[Row], width: int, options: ReadOptions, origin: Origin) -> int | None:
    """The place of the row that the user named, or that holds the names that the user or a model knows."""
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
    for place, (_, cells) in enumerate(rows[: 1 if options.prose and width == 1 else MAX_TITLE_ROWS]):
        names = known.intersection(map(name_key, distinct_names(cells)))
        if names and len(cells) >= width - 1 and (len(cells) > 1 or width == 1 or not place):
            below = columns_of([row for _, row in rows[place + 1 :] if len(row) == len(cells)], len(cells))
            # A cell of data may happen to be a column's name, as "y" for yes is.
            mostly = 2 * len(names) > sum(map(bool, cells))
            votes = header_votes(cells, below)
            if mostly or votes > 0 or (votes == 0 and not place and not any(map(is_value, cells))):
                found.append((len(names), -place))
            if len(names) == len(known):
                break
    return -max(found)[1] if found else None


def _first_row(rows: list[Row], width: int, options: ReadOptions) -> int:
    """The place of the first row that is no comment or title."""
    if width == 1 and options.trained:
        return 0
    start = next((place for place, row in enumerate(rows) if not _is_remark(row[1], width)), 0)
    start += _count_titles(rows[start:], width)
    first, *below = [cells for _, cells in rows[start:] if len(cells) == width] or [[]]
    if _may_be_repeated_header(first, below):
        below = [cells for cells in below if cells != first]
    is_header = bool(below) and header_votes(first, columns_of(below, width)) > 0
    full = next((place for place in range(start, len(rows)) if len(rows[place][1]) == width), start)
    if is_header and full < start + MAX_TITLE_ROWS and not any(map(is_value, first)):
        return full  # whatever is above a header, and is of another width, is a title
    if start and not is_header and is_comment(rows[start - 1][1][0]) and all(rows[start - 1][1]):
        return start - (len(rows[start - 1][1]) == width)  # NumPy writes the header as a comment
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
    for place, (line, cells) in enumerate(rows[:most]):
        words = [cell for cell in cells if cell]
        ahead = min(place + 3, len(rows) - 1)
        set_apart = rows[ahead][0] - line > ahead - place
        lone = len(words) == 1 and (usual > 1 or len(cells) < width) and (bool(cells[0]) or usual > 2)
        short = (
            len(words) < usual
            and (2 * len(words) <= usual or set_apart)
            and (len(cells) < width or not cells[-1])
        )
        if looks_like_number(words[0]) or not (lone or short or _is_remark(cells, width)):
            return place
        if _lacks_row_names(cells, rows[place + 1 :], width):
            return place
    return most


def _lacks_row_names(first: list[str], body: list[Row], width: int) -> bool:
    """R writes a name for each row, but none above them."""
    if len(first) != width - 1 or width < 3 or not all(first) or any(map(is_value, first)):
        return False
    rows = [cells for _, cells in body if len(cells) == width]
    names = {cells[0] for cells in rows if cells[0].isdecimal() or not looks_like_number(cells[0])}
    if not rows or len(names) < len(rows) or not any(cells[-1] for cells in rows):
        return False
    below = columns_of(rows[1:], width)
    return len(rows) == len(body) == 1 or (len(rows) > 1 and header_votes(rows[0], below) <= 0)


def _are_split_numbers(body: list[Row], origin: Origin) -> bool:
    """An unquoted decimal comma also makes each row one cell longer than the header."""
    starts = [cells[:2] for _, cells in body if len(cells) > 1]
    numbered = [cells[0] for cells in starts] == [str(n + 1) for n in range(len(starts))]
    return origin.delimiter == "," and not numbered and all((a + b).isdecimal() for a, b in starts)


def _rows_of_units(table: list[Row], body: list[Row], width: int) -> tuple[list[Row], list[Column]]:
    """The rows just below the first that describe the columns, and the columns below those."""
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
        if not describes_columns(cells, below, bool(extra)):
            break
        columns, extra, data = below, [*extra, (line, cells)], data[1:]
    return extra, columns


def _is_header(
    first: list[str], columns: list[Column], options: ReadOptions, origin: Origin, line: int
) -> bool:
    if options.header is not None:
        return options.header
    values, known = _values(first), {name_key(name) for name in options.known_names}
    if counts_up(values) and sum(name_key(cell) in known for cell in first) > 2:
        return True
    votes = header_votes(first, columns)
    if options.trained:  # the model's names are not here, so it takes more than one new category
        stray = any(column.is_stray_word(cell) for cell, column in zip(first, columns, strict=True))
        return votes > 1 or (votes > 0 and stray)
    if votes == 0 and 0 < len(values) < len(first) and any(column.counts.total() >= 3 for column in columns):
        cause = (
            f"{quoted(first)} could be the names of the columns, or data. "
            f"Give {option('header', True)} or {option('header', False)}."
        )
        raise origin.error(cause, line)
    return votes > 0 if votes else not values


def _is_sparse_row(
    row: Row, following: Row, columns: list[Column], margin: int, width: int, options: ReadOptions
) -> bool:
    """Whether what passed for a title, above a table with no header, fits as a row of that table."""
    line, cells = row
    if len(cells) != width or any(cells[:margin]) or is_comment(cells[0]):
        return False
    pairs = list(zip(cells[margin:], columns, strict=False))
    if any(column.is_stray_word(cell) for cell, column in pairs):
        return False
    return following[0] == line + 1 or any(cell in column.counts for cell, column in pairs)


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
