"""A report as HTML. It is written out in both languages, so that it can be read even without scripts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rosenblatt.base.text import printable
from rosenblatt.show.layout import Cell, Figure, Figures, Note, Part, Section, Slider, Table, sections_for
from rosenblatt.show.words import Language, Phrase, Text, say

LONGEST_UNBROKEN_WORD = 9  # in a table's header; "precision" has this many letters
LETTERS_ON_A_PHONE = 38


def report_html(sections: Sequence[Section], lang: Language) -> str:
    """The report in one language, and a template that holds it in the other."""
    other: Language = "ja" if lang == "en" else "en"
    return (
        f'<article id="report" lang="{lang}">{_Writer(lang).sections(sections)}</article>\n'
        f'<template id="translation" lang="{other}">{_Writer(other).sections(sections)}</template>'
    )


@dataclass(frozen=True)
class _Writer:
    lang: Language

    def plain(self, text: Text | Cell) -> str:
        return printable(text.text if isinstance(text, Cell) else say(text, self.lang))

    def tag(self, name: str, text: Text | Cell, attributes: str = "") -> str:
        return f"<{name}{attributes}>{escape(self.plain(text), quote=False)}</{name}>"

    def sections(self, sections: Sequence[Section]) -> str:
        return "\n".join(
            f'<section class="{section.style}">{self.tag("h2", section.title)}\n'
            + "\n".join(map(self.part, section.parts))
            + "</section>"
            for section in sections_for("page", sections)
        )

    def part(self, part: Part) -> str:
        match part:
            case Figures(rows):
                return f'<div class="figures">{"".join(map(self.figure, rows))}</div>'
            case Table():
                return self.table(part)
            case Slider():
                return self.slider(part)
            case Note(text):
                return self.tag("p", text, ' class="note"')
            case _:
                return self.tag("p", part)

    def figure(self, figure: Figure) -> str:
        value = self.tag("strong", figure.value, f' class="{figure.style}"')
        return f"<p>{self.tag('span', figure.name)} {value} {self.tag('span', figure.remark)}</p>"

    def table(self, table: Table, like: Sequence[Table] = ()) -> str:
        """Rows wrap on a narrow screen, so each cell is told the letters that its column needs.

        There is also room for the cells of the tables in `like`.
        """
        body = [row for one in (table, *like) for row in one.rows]
        widths = []
        for title, *cells in list(zip(table.header, *body, strict=True))[1:]:
            word = max(map(len, self.plain(title).split()), default=0)
            widths.append(max(min(word, LONGEST_UNBROKEN_WORD), *(len(self.plain(cell)) for cell in cells)))

        def cell(name: str, text: Text | Cell, letters: int) -> str:
            style, bar = (text.style, text.bar) if isinstance(text, Cell) else ("", None)
            variables = f"--letters:{letters}" + (f";--bar:{bar:.1%}" if bar else "")
            scope = ' scope="col"' if name == "th" else ""
            return self.tag(name, text, f'{scope} class="{style}" style="{variables}"')

        def row(name: str, cells: Sequence[Text | Cell]) -> str:
            rest = (cell(name, text, letters) for text, letters in zip(cells[1:], widths, strict=True))
            first = self.tag("th", cells[0], f' scope="{"col" if name == "th" else "row"}"')
            return f"<tr>{first}{''.join(rest)}</tr>"

        rows = "\n".join(row("td", cells) for cells in table.rows)
        names = max(LONGEST_UNBROKEN_WORD, *(len(self.plain(cells[0])) for cells in table.rows))
        style = "wide" if names + sum(widths) + len(widths) > LETTERS_ON_A_PHONE else "narrow"
        return f'<table class="{style}"><thead>{row("th", table.header)}</thead><tbody>{rows}</tbody></table>'

    def slider(self, slider: Slider) -> str:
        """Each stop's caption and cells are ready, so the script only has to copy them into place."""
        stops = [
            [self.plain(caption), *(self.plain(cell) for row in table.rows for cell in row[1:])]
            for caption, table in slider.stops
        ]
        caption, table = slider.stops[slider.start]
        data = escape(json.dumps(stops, ensure_ascii=False, separators=(",", ":")), quote=False)
        return (
            f'<div class="slider"><template>{data}</template>{self.tag("output", caption)}'
            f'<input type="range" min="0" max="{len(stops) - 1}" value="{slider.start}" autocomplete="off" '
            f'aria-label="{self.plain(Phrase("thresholdName"))}">'
            f"{self.table(table, [one for _, one in slider.stops])}</div>"
        )
