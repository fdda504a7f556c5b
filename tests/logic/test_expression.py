import itertools
import random

import pytest

from rosenblatt.base.errors import InputError
from rosenblatt.logic.function import truth_table


def bits(text):
    return "".join(map(str, truth_table(text).outputs))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a or b) and not (a and b)", "0110"),
        ("(a|b)&~(a&b)", "0110"),
        ("(a || b) && !(a && b)", "0110"),
        ("(a∨b)∧¬(a∧b)", "0110"),
        ("a ⊻ b", "0110"),
        ("a XOR b", "0110"),
        ("a xnor b", "1001"),
        ("a Nand b", "1110"),
        ("a nor b", "1000"),
        ("a nand b nand c", "10101011"),
        ("a or b nand c", "11101111"),
        ("a and TRUE or 0", "01"),
        ("a or 1", "11"),
        ("（雨　＆　！傘）", "0010"),
        ("not " * 2001 + "a", "10"),
        ("(" * 50 + "a" + ")" * 50, "01"),
        (" | ".join(["(a)"] * 1500), "01"),
    ],
    ids=lambda value: value[:30],
)
def test_known_tables(text, expected):
    assert bits(text) == expected


def test_inputs_are_in_order_of_appearance():
    assert truth_table("雨 or android and not 雨 or बारिश or x_1").names == ["雨", "android", "बारिश", "x_1"]


def test_precedence_is_that_of_pythons_bit_operators():
    rng = random.Random(0)

    def made_up(depth):
        if depth == 0:
            return rng.choice(["", "~"]) + rng.choice("abcd")
        joined = made_up(depth - 1) + rng.choice("&|^") + made_up(rng.randrange(depth))
        return rng.choice(["{}", "{}", "({})", "~({})"]).format(joined)

    for _ in range(200):
        table = truth_table(text := made_up(4))
        rows = itertools.product((0, 1), repeat=len(table.names))
        assert table.outputs.tolist() == [
            eval(text, dict(zip(table.names, r, strict=True))) & 1 for r in rows
        ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a and", "character 6 .*found the end"),
        ("a and or b", "character 7 .*a and ▶or b"),
        ("a annd b", "character 3 .*operator.*'annd'"),
        ("a & (b | c", "character 5 .*never closed"),
        ("a & b)", "character 6"),
        ("a + b", r"character 3 .*'\+'"),
        ("a & 2", "character 5 .*'2'"),
        ("a & \x1b[2J", r"character 5 .*\\x1b"),
        ("print('a')", "character 7"),
        ("1 and 0", "no inputs"),
        ("nandd", "Did you mean 'nand'"),
        ("", "no gate"),
        ("(" * 51 + "a" + ")" * 51, "character 51 .*50 deep"),
        ("|".join("abcdefghijklmnopq"), "16 inputs, not 17"),
        ("a|" * 5000 + "a", "10,000 characters"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_errors_name_the_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        truth_table(text)
