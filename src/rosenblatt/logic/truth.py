"""Truth tables. Outputs are listed in binary counting order, first input highest: AND is 0001."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import is_list
from rosenblatt.base.errors import InputError
from rosenblatt.base.text import input_names

MAX_INPUTS = 16

# For each gate: its output as a function of the number of ones and the number of inputs, then the separator
# and the template with which a row is written.
GATES: dict[str, tuple[Callable[[Array, int], Array], str, str]] = {
    "and": (lambda ones, n: ones == n, " ∧ ", "{}"),
    "or": (lambda ones, n: ones > 0, " ∨ ", "{}"),
    "not": (lambda ones, n: ones == 0, "", "¬{}"),
    "nand": (lambda ones, n: ones < n, " ∧ ", "¬({})"),
    "nor": (lambda ones, n: ones == 0, " ∨ ", "¬({})"),
    "xor": (lambda ones, n: ones % 2 == 1, " ⊻ ", "{}"),
    "xnor": (lambda ones, n: ones % 2 == 0, " ⊻ ", "¬({})"),
    "majority": (lambda ones, n: 2 * ones > n, ", ", "majority({})"),
}


def input_rows(inputs: int) -> Array:
    """Every combination of 0 and 1, in counting order."""
    _check_inputs(inputs)
    shifts = np.arange(inputs)[::-1]  # The first input is the highest bit of the row's number.
    return (np.arange(2**inputs)[:, None] >> shifts) & 1


def _check_inputs(inputs: int) -> None:
    if not 1 <= inputs <= MAX_INPUTS:
        raise InputError(f"A truth table has 1 to {MAX_INPUTS} inputs, not {inputs}.")


@dataclass(frozen=True)
class TruthTable:
    """A Boolean function, as its output for every row of inputs."""

    title: str
    names: list[str]
    outputs: Array
    separator: str = ", "
    template: str = "f({})"

    @classmethod
    def of_gate(cls, name: str, inputs: int | None = None) -> Self:
        """The table of one of the GATES."""
        default = {"not": 1, "majority": 3}.get(name, 2)
        inputs = default if inputs is None else int(inputs)  # 2**inputs would overflow a small NumPy integer.
        if name == "not" and inputs != 1:
            raise InputError("NOT has one input. NAND and NOR take more.")
        function, separator, template = GATES[name]
        outputs = function(input_rows(inputs).sum(axis=1), inputs).astype(int)
        return cls(name.upper(), input_names(inputs), outputs, separator, template)

    @classmethod
    def of_bits(cls, bits: str | Sequence[int] | Array) -> Self:
        """The table that has these outputs."""
        if not (isinstance(bits, str) or is_list(bits)):
            raise InputError(f"A truth table is a list of 0 and 1, or text such as '0001', not {bits!r}.")
        if any(is_list(bit) or bit not in (0, 1, "0", "1") for bit in bits):
            raise InputError("A truth table holds only 0 and 1.")
        inputs = len(bits).bit_length() - 1
        if len(bits) < 2 or len(bits) != 2**inputs:
            raise InputError(f"A truth table has 2, 4, 8, 16, ... outputs, one a row, not {len(bits)}.")
        _check_inputs(inputs)
        outputs = np.array([int(bit) for bit in bits])
        title = "".join(map(str, outputs[:32])) + ("…" if len(bits) > 32 else "")
        return cls(title, input_names(inputs), outputs)

    @property
    def rows(self) -> Array:
        return input_rows(len(self.names))

    def written(self, row: Array) -> str:
        """A row as it is written on paper, such as `1 ∧ 1`."""
        return self.template.format(self.separator.join(map(str, row)))
