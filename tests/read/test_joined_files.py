"""Headers that come again, and rows of units in a table with empty columns beside it."""

import pytest

from rosenblatt.read.open import open_table

MIXED = [[f"r{i % 3}", f"{i}.5", "ab"[i % 2]] for i in range(24)]
WORDS = [[f"r{i % 3}", "ab"[i % 2]] for i in range(24)]


def read(tmp_path, lines):
    (path := tmp_path / "table").write_text("".join(line + "\n" for line in lines))
    with open_table(path) as table:
        return table.columns, [list(row) for batch in table.read() for row in batch.cells.rows()]


@pytest.mark.parametrize("title", [[], ["Sales by region"]])
@pytest.mark.parametrize(
    ("names", "rows"), [(["g", "x", "y"], MIXED), (["g", "x", "y"], MIXED[:4]), (["g", "y"], WORDS)]
)
def test_a_repeated_header_does_not_pass_for_data(tmp_path, title, names, rows):
    assert read(tmp_path, [*title, *map(",".join, [names, *rows] * 3)]) == (names, rows * 3)


@pytest.mark.parametrize("rows", [MIXED * 2, WORDS, [["p", "a"]] * 3 + [["q", "b"]] * 9])
def test_a_repeated_first_row_is_data(tmp_path, rows):
    assert read(tmp_path, map(",".join, rows))[1] == rows


@pytest.mark.parametrize(
    ("mark", "second"), [(",", ["", "mm", ""]), ("|", ["---"] * 3), ("|", [":--", "--:", ":-:"])]
)
def test_units_or_a_rule_between_empty_columns(tmp_path, mark, second):
    lines = [mark.join(["", *row, ""]) for row in [["g", "x", "y"], second, *MIXED]]
    assert read(tmp_path, lines) == (["g", "x", "y"], MIXED)


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize("units", [["mm", "", ""], ["", "kg", ""], ["mm", "kg", ""]])
def test_units_of_any_column_are_left_out_each_time(tmp_path, units, times):
    rows = [[str(i), f"{i}.5", "ab"[i % 2]] for i in range(12)]
    lines = map(",".join, [["w", "x", "y"], units, *rows] * times)
    assert read(tmp_path, lines) == (["w", "x", "y"], rows * times)
