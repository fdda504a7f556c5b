"""Users' text stays text in a spreadsheet, and is otherwise left alone."""

import pytest

from rosenblatt.base.text import spreadsheet_safe, terminal_safe

SIGNS = ["+", "-", "=", "@", "++", "--", "+/-", "－"]
AMOUNTS = ["-1", "+1", "-5%", "-5 %", "-.5", "-1,234.50", "-1 234,5 €", "-$5", "-1e-3", "-5kg", "-3 °C"]


@pytest.mark.parametrize("cell", [*SIGNS, *AMOUNTS, "", "A+", "a=b", "\tword"])
def test_what_is_no_formula_is_left_alone(cell):
    assert spreadsheet_safe(cell) == cell


@pytest.mark.parametrize(
    "cell",
    [
        *["=1", "=1+1", "-1+2", "+81-90-1234", "-A1", "-$A$1", "-ve", "@SUM(A1)", "+SUM(1)", "-5%+A1", '=""'],
        *["-1:30", "-1\n+A1", " =A1", "\t=A1", "\r=A1", "＝A1"],
    ],
)
def test_a_formula_gets_an_apostrophe(cell):
    assert spreadsheet_safe(cell) == "'" + cell


def test_a_terminal_gets_tabs_and_line_feeds_but_no_other_control_character():
    assert terminal_safe("a\tb\x1b[2J\r\n") == "a\tb\\x1b[2J\\r\n"
