"""A spreadsheet's errors are the same in its export as in the workbook."""

import pytest
import xlsxwriter

import rosenblatt

ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#N/A", "#NUM!"]
ROWS = [["x", "colour", "y"]] + [
    [ERRORS[i] if i < 6 else i, "#REF!" if i % 5 == 4 else ["red", "blue"][i % 2], "ab"[i > 10]]
    for i in range(20)
]


def write_csv(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_errors_are_gaps_and_are_reported(tmp_path, form, stream):
    gaps = write_csv(tmp_path / "gaps.csv", [["" if c in ERRORS else c for c in row] for row in ROWS])
    path = write_csv(tmp_path / f"errors.{form}", ROWS)
    if form == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for place, row in enumerate(ROWS):
                for column, cell in enumerate(row):
                    sheet.write(place, column, *(("=1/0", None, cell) if cell in ERRORS else (cell,)))
    with pytest.warns(UserWarning, match="error cells") as said:
        model = rosenblatt.train(path, stream=stream)
    assert model.weights() == rosenblatt.train(gaps, stream=stream).weights()
    x, colour = (str(warning.message) for warning in said)
    assert "'x' has 6 error cells" in x
    assert colour.endswith(
        f"('#REF!'), read as empty. The first is in {'line' if form == 'csv' else 'row'} 6."
    )


def test_each_of_several_files_is_named(tmp_path):
    clean, broken = write_csv(tmp_path / "a.csv", [ROWS[0], ROWS[7]]), write_csv(tmp_path / "b.csv", ROWS)
    with pytest.warns(UserWarning, match=r"b\.csv: The column '\w+' has \d error cells"):
        rosenblatt.train([clean, broken])
