"""Renders a report's paragraphs as text for a terminal or as HTML. Users' text is escaped in both."""

from dataclasses import dataclass
from html import escape

from rosenblatt.base.text import aligned, printable


@dataclass(frozen=True)
class Grid:
    """A table whose first row is its header. The last column is aligned right."""

    rows: list[list[str]]


# A paragraph's first line is its heading. A line that starts with spaces is an item under the one before.
Paragraph = list[str | Grid]


def as_text(paragraphs: list[Paragraph]) -> str:
    return "\n\n".join(
        "\n".join(_grid_text(part) if isinstance(part, Grid) else printable(part) for part in paragraph)
        for paragraph in paragraphs
    )


def as_html(paragraphs: list[Paragraph]) -> str:
    html = ""
    for heading, *parts in paragraphs:
        html += f"<p><strong>{_escaped(heading)}</strong></p>"
        for part in parts:
            if isinstance(part, Grid):
                html += _grid_html(part)
            else:
                indent = len(part) - len(part.lstrip(" "))
                html += f'<div style="margin-left: {indent}em">{_escaped(part)}</div>'
    # These classes stop a notebook from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _escaped(text: object) -> str:
    return escape(printable(text))


def _grid_text(grid: Grid) -> str:
    return aligned(grid.rows, left=len(grid.rows[0]) - 1)


def _grid_html(grid: Grid) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{_escaped(cell)}</{tag}>" for cell in cells) + "</tr>"

    header, *body = grid.rows
    return f"<table>{row(header, 'th')}{''.join(row(cells, 'td') for cells in body)}</table>"
