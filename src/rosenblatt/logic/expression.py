"""Boolean expressions, such as `a and not b`. They are parsed here and never run as Python."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.text import printable
from rosenblatt.logic.truth import MAX_INPUTS, TruthTable, input_rows

MAX_CHARACTERS = 10_000
MAX_NESTING = 50

# The operators between two values, from the loosest binding to the tightest. NOT binds tighter still.
LEVELS: list[dict[str, Callable[[Array, Array], Array]]] = [
    {"or": lambda a, b: a | b, "nor": lambda a, b: ~(a | b)},
    {"xor": lambda a, b: a ^ b, "xnor": lambda a, b: ~(a ^ b)},
    {"and": lambda a, b: a & b, "nand": lambda a, b: ~(a & b)},
]
SPELLINGS = {
    "&": "and", "&&": "and", "∧": "and", "|": "or", "||": "or", "∨": "or", "^": "xor", "⊻": "xor", "⊕": "xor",
    "~": "not", "!": "not", "¬": "not", "false": "0", "true": "1",
}  # fmt: skip
KINDS = {"(", ")", "0", "1", "not"}.union(*LEVELS)


@dataclass(frozen=True)
class Token:
    kind: str  # one of KINDS, "name" or "end"
    text: str
    place: int


def expression_table(text: str) -> TruthTable:
    """The truth table of an expression. Its inputs are in the order in which they first appear."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An expression has at most {MAX_CHARACTERS:,} characters, not {len(text):,}.")
    parser = Parser(text)
    outputs = parser.whole().astype(int)
    title = f"f({', '.join(parser.inputs)}) = {' '.join(text.split())}"
    return TruthTable(printable(title, 200), list(parser.inputs), outputs)


class Parser:
    """Recursive descent. Each method reads a part of the text and returns its value on every row."""

    def __init__(self, text: str) -> None:
        self.text, self.depth = text, 0
        self.unread = list(self._tokens())[::-1]
        names = list(dict.fromkeys(token.text for token in self.unread[::-1] if token.kind == "name"))
        if len(names) > MAX_INPUTS:
            raise InputError(f"An expression has at most {MAX_INPUTS} inputs, not {len(names)}.")
        self.columns = np.ascontiguousarray(input_rows(len(names) or 1).T, dtype=bool)
        self.inputs: dict[str, Array] = dict(zip(names, self.columns, strict=False))

    def whole(self) -> Array:
        value = self._chain()
        self._expect("end", "an operator such as 'and'")
        if not self.inputs:
            raise InputError("The expression has no inputs. Name at least one, as in 'a or 1'.")
        return value

    def _chain(self, level: int = 0) -> Array:
        """Values joined by the operators of one level, from left to right."""
        if level == len(LEVELS):
            return self._value()
        value = self._chain(level + 1)
        while self.unread[-1].kind in LEVELS[level]:
            operator = LEVELS[level][self.unread.pop().kind]
            value = operator(value, self._chain(level + 1))
        return value

    def _value(self) -> Array:
        negated = False
        while (token := self.unread.pop()).kind == "not":
            negated = not negated
        if token.kind == "name":
            value = self.inputs[token.text]
        elif token.kind in ("0", "1"):
            value = np.full_like(self.columns[0], token.kind == "1")
        elif token.kind == "(":
            value = self._bracketed(token)
        else:
            raise self._unexpected(token, "an input, 0, 1, 'not' or '('")
        return ~value if negated else value

    def _bracketed(self, opening: Token) -> Array:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self._error(opening.place, f"brackets nest at most {MAX_NESTING} deep")
        value = self._chain()
        if self.unread[-1].kind == "end":
            raise self._error(opening.place, "this '(' is never closed")
        self._expect(")", "an operator or ')'")
        self.depth -= 1
        return value

    def _expect(self, kind: str, wanted: str) -> None:
        if (token := self.unread.pop()).kind != kind:
            raise self._unexpected(token, wanted)

    def _tokens(self) -> Iterator[Token]:
        # The characters of names are masked as "a", because \w misses accents and vowel signs.
        masked = "".join("a" if f"a{character}".isidentifier() else character for character in self.text)
        for found in re.finditer(r"a+|&&|\|\||\S", masked):
            place = found.start()
            text = normalize("NFKC", self.text[place : found.end()])  # （ａ） is (a)
            kind = SPELLINGS.get(text.lower(), text.lower())
            if kind not in KINDS and not (found[0][0] == "a" and text.isidentifier()):
                typed = printable(self.text[place : found.end()], 20)
                raise self._error(place, f"'{typed}' is not an operator, a name, 0 or 1")
            yield Token(kind if kind in KINDS else "name", text, place)
        yield Token("end", "", len(self.text))

    def _unexpected(self, token: Token, wanted: str) -> InputError:
        found = "the end" if token.kind == "end" else f"'{printable(token.text, 20)}'"
        return self._error(token.place, f"expected {wanted}, but found {found}")

    def _error(self, place: int, cause: str) -> InputError:
        marked = f"{self.text[max(0, place - 20) : place]}▶{self.text[place : place + 20]}"
        return InputError(f'At character {place + 1:,} of the expression ("{printable(marked)}"): {cause}.')
