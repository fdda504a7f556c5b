"""Reads a Boolean function in any of its forms: a gate's name, bits or an expression."""

from collections.abc import Sequence
from difflib import get_close_matches
from unicodedata import normalize

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.text import quoted
from rosenblatt.logic.expression import expression_table
from rosenblatt.logic.truth import GATES, TruthTable

Function = str | Sequence[int] | Array | TruthTable


def truth_table(function: Function, inputs: int | None = None) -> TruthTable:
    """The truth table of a function. `inputs` sets a named gate's size, and checks any other form's."""
    if isinstance(function, TruthTable):
        table = function
    elif not isinstance(function, str):
        table = TruthTable.of_bits(function)
    elif (word := normalize("NFKC", function).strip().lower()) in GATES:
        table = TruthTable.of_gate(word, inputs)
    elif word.isdecimal():
        table = TruthTable.of_bits(word)
    elif word.isidentifier() or not word:  # A single word is more likely a typo than a function of one input.
        near = get_close_matches(word, list(GATES), n=1)
        ways = f"Give one of {', '.join(GATES)}, bits such as 0001, or an expression such as 'a and not b'."
        hint = f"Did you mean '{near[0]}'?" if near else ways
        raise InputError(f"There is no gate {quoted([function])}. {hint}")
    else:
        table = expression_table(function)
    if inputs not in (None, len(table.names)):
        raise InputError(f"This truth table has {len(table.names)} inputs, not the {inputs} asked for.")
    return table
