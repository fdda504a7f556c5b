"""The features of tokens.

A token has attributes, such as its suffix. A template names up to three, of the token or of its neighbours,
and a feature is a template with their values: `lower[-1]=the lower=dog`. Attributes are worked out once
for each distinct token, and numbered. Compiled code then combines the numbers, and looks the features up.
Saved models depend on the attributes, so their meanings must not change.
"""

import re
import unicodedata
from array import array
from collections.abc import Mapping
from functools import cache
from itertools import chain, repeat
from typing import Any, Literal

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import printable
from rosenblatt.engine.jit import Compiled, inlined, prefetch
from rosenblatt.engine.order import mix

Kind = Literal["words", "characters", "own"]  # "own" tokens are the user's features, as CRFsuite takes them
Template = list[tuple[str, int]]  # attributes, each with its token's offset

NUMBER = int | float | np.bool_ | np.integer | np.floating
PARTS = 3  # the most attributes in a template
UNKNOWN, OUTSIDE = 0, 1  # the numbers of a value that training never saw, and of one beyond the sentence
KEYS_AHEAD = 16  # how early the hash table is prefetched
MAX_CACHED_TOKENS = 200_000
SCRIPTS = {"CJK": "漢", "IDEOGRAPHIC": "漢", "HIRAGANA": "あ", "KATAKANA": "ア", "HANGUL": "한"}
REPEATS = re.compile(r"(.)(?=\1)")
AFFIXES = ["prefix1", "prefix2", "prefix3", "prefix4", "suffix1", "suffix2", "suffix3", "suffix4", "suffix5"]


@cache
def character_class(character: str) -> str:
    """X, x or 9 for a capital, another letter or a digit, and a sign for each script of East Asia."""
    if character.isdigit():
        return "9"
    if unicodedata.category(character)[0] not in "LM":
        return character
    script = re.split("[ -]", unicodedata.name(character, "").removeprefix("HALFWIDTH "))[0]
    return SCRIPTS.get(script, "X" if character.isupper() else "x")


def attribute_names(columns: int) -> list[str]:
    return ["word", "lower", "shape", *AFFIXES, *(f"column{n}" for n in range(2, columns + 1))]


def attributes(word: str, *others: str) -> tuple[str, ...]:
    """The values of `attribute_names`. The shape of "McCoy-2" is XxXx-9."""
    w, shape = word.lower(), REPEATS.sub("", "".join(map(character_class, word)))
    return word, w, shape, w[:1], w[:2], w[:3], w[:4], w[-1:], w[-2:], w[-3:], w[-4:], w[-5:], *others


def ngrams(name: str, *sizes: int) -> list[Template]:
    """Each run of this attribute, of these sizes, within two tokens on either side."""
    return [[(name, first + i) for i in range(size)] for size in sizes for first in range(-2, 4 - size)]


def default_templates(kind: Kind, columns: int) -> list[Template]:
    if kind == "own":
        return [[("word", 0)]]  # A feature's name is numbered as a word is.
    if kind == "characters":
        templates = [
            [("word", a), ("word", 0), ("shape", b)] for a, b in ((-1, -2), (-1, 1), (1, -1), (1, 2))
        ]
        templates += [[("word", -1), ("word", 1)], [("shape", -1), ("word", 0), ("shape", 1)]]
        for name in ("word", "shape"):
            templates += ngrams(name, 1)[1:4] + ngrams(name, 2, 3)
        return templates
    templates = [[(name, 0)] for name in ("word", *AFFIXES)] + ngrams("lower", 1) + ngrams("shape", 1)
    templates += [[(name, offset)] for name in ("suffix1", "suffix2", "suffix3") for offset in (-1, 1)]
    templates += ngrams("lower", 2) + ngrams("shape", 2)[1:3] + ngrams("shape", 3)[1:2]
    for name in attribute_names(columns)[len(attribute_names(1)) :]:
        templates += ngrams(name, 1, 2, 3)
    return templates


def own_features(token: Any, prefix: str = "") -> dict[str, float]:
    """The names and values that CRFsuite makes of a dict, or of a list or set of names."""
    if isinstance(token, list | set):
        pairs: Any = zip(sorted(token, key=str), repeat(1))
    elif isinstance(token, Mapping):
        pairs = token.items()
    else:
        raise TypeError(f"this model's tokens are each a dict or a list of features, not {shown(token)}")
    features = dict[str, float]()
    for key, value in pairs:
        if not isinstance(key, str):
            raise TypeError(f"the name of a feature must be text, not {shown(key)}")
        if isinstance(value, str):
            features[f"{prefix}{key}:{value}"] = 1
        elif isinstance(value, NUMBER) and -1e15 < value < 1e15:
            features[prefix + str(key)] = float(value)
        elif isinstance(value, Mapping | list | set):
            features |= own_features(value, f"{prefix}{key}:")
        else:
            allowed = "text, a bool, a number within ±1e15, a dict, a list or a set"
            raise TypeError(f"the feature {shown(prefix + key)} is {shown(value)}, and must be {allowed}")
    return features


def shown(value: Any) -> str:
    return printable(repr(value), 60)


class Features:
    """The features that a model knows. Each has a number, and a key: its template and its values' numbers.

    Feature 0 stands for all unknown ones, and has no weight. Only training may `grow` the features.
    """

    def __init__(self, kind: Kind, columns: int, templates: list[Template]) -> None:
        self.kind, self.columns, self.templates = kind, columns, templates
        names = attribute_names(columns)
        self.parts = np.full((len(templates), PARTS, 2), -1, np.int32)
        for row, template in zip(self.parts, templates, strict=True):
            row[: len(template)] = [(names.index(name), offset) for name, offset in template]
        self.values: dict[str | None, int] = {None: OUTSIDE}
        self.keys = np.full((1, 1 + PARTS), -1, np.int32)  # with room for more than `count`
        self.slots = np.zeros(2, np.int32)  # a hash table of feature numbers
        self.count = 1
        self._cache: dict[Any, bytes] = {}  # the numbers of a token's attributes

    def copy(self) -> "Features":
        """A copy to grow. Its cache is empty, since this one's may call values unknown."""
        copy = Features(self.kind, self.columns, self.templates)
        copy.values = self.values.copy()
        copy.keys, copy.slots, copy.count = self.keys.copy(), self.slots.copy(), self.count
        return copy

    def keep(self, keys: Array, room: int) -> None:
        """Know only these features, numbered from 1, in a new table with room for at least this many."""
        room = 1 << room.bit_length()
        self.keys, self.slots = np.full((room, 1 + PARTS), -1, np.int32), np.zeros(2 * room, np.int32)
        self.count = 1
        self.numbers(keys, grow=True)

    def check(self, token: Any) -> None:
        """Raise TypeError, with the cause, unless the token has the form that these features need."""
        if self.kind == "own":
            own_features(token)
            return
        cells = token if isinstance(token, tuple) else (token,)
        if len(cells) != self.columns or not all(map(isinstance, cells, repeat(str))):
            expected = "text" if self.columns == 1 else f"a tuple of {self.columns} texts"
            raise TypeError(f"this model's tokens are each {expected}, not {shown(token)}")

    def rows(self, tokens: list[Any], starts: Array, grow: bool = False) -> tuple[Array, Array, Array]:
        """The tokens as a CSR matrix: values, feature numbers, and the start of each row."""
        if self.kind == "own":
            rows = list(map(own_features, tokens))
            keys = np.zeros((sum(map(len, rows)), 1 + PARTS), np.int32)
            keys[:, 1] = self.value_numbers(chain.from_iterable(rows), grow)
            values = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float32)
            return values, self.numbers(keys, grow), np.cumsum([0, *map(len, rows)])
        cached, width = self._cache.get, len(self.templates)
        numbered = b"".join([cached(token) or self._number_token(token, grow) for token in tokens])
        keys = np.empty((len(tokens) * width, 1 + PARTS), np.int32)
        apply_templates.machine_code(np.frombuffer(numbered, np.int32), starts, self.parts, keys)
        return ones(len(keys)), self.numbers(keys, grow), np.arange(0, len(keys) + 1, width)

    def _number_token(self, token: Any, grow: bool) -> bytes:
        self.check(token)
        texts = attributes(*map(str, token)) if isinstance(token, tuple) else attributes(str(token))
        numbered = array("i", self.value_numbers(texts, grow)).tobytes()
        if len(self._cache) < MAX_CACHED_TOKENS:
            self._cache[token] = numbered
        return numbered

    def value_numbers(self, texts: Any, grow: bool) -> list[int]:
        if grow:
            return [self.values.setdefault(text, len(self.values) + 1) for text in texts]
        return list(map(self.values.get, texts, repeat(UNKNOWN)))

    def numbers(self, keys: Array, grow: bool) -> Array:
        """The number of the feature that has each key."""
        if grow and self.count + len(keys) > len(self.keys):
            self.keep(self.keys[1 : self.count], self.count + len(keys))
        numbers = np.empty(len(keys), np.int32)
        self.count = look_up.machine_code(keys, self.keys, self.slots, self.count, grow, numbers)
        return numbers

    def names(self, features: Array) -> list[str]:
        """These features in words."""
        texts, names = [None, *self.values], []
        for template, *numbers in self.keys[features].tolist():
            parts = []
            for (name, offset), number in zip(self.templates[template], numbers, strict=False):
                label = "" if self.kind == "own" else f"{name}[{offset:+}]=" if offset else f"{name}="
                parts.append(f"{label}{'(none)' if number == OUTSIDE else texts[number]}")
            names.append(" ".join(parts))
        return names


def ones(count: int) -> Array:
    """A row of ones that takes no memory."""
    return np.ndarray(count, np.float32, np.float32(1).tobytes(), strides=(0,))


@Compiled
def apply_templates(numbered: Array, starts: Array, parts: Array, keys: Array) -> None:
    """Fill `keys` with a key for each token and template. `numbered` has each token's attributes in turn."""
    width, row = len(numbered) // max(1, starts[-1]), 0
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1]
        for token in range(first, last):
            for template in range(len(parts)):
                keys[row, 0] = template
                for part in range(PARTS):
                    attribute, other = parts[template, part, 0], token + parts[template, part, 1]
                    if attribute < 0:
                        keys[row, 1 + part] = 0
                    else:
                        inside = first <= other < last
                        keys[row, 1 + part] = numbered[other * width + attribute] if inside else OUTSIDE
                row += 1


@inlined
def halves(keys: Array, row: int) -> tuple[int, int]:
    """A key as two 64-bit numbers."""
    a, b, c, d = (
        np.int64(keys[row, 0]),
        np.int64(keys[row, 1]),
        np.int64(keys[row, 2]),
        np.int64(keys[row, 3]),
    )
    return int(a << 32 | b), int(c << 32 | d)


@Compiled
def look_up(keys: Array, known: Array, slots: Array, count: int, grow: bool, numbers: Array) -> int:
    """Find each key among the `known`, by hashing with linear probing. Returns the new count of them."""
    mask = len(slots) - 1
    for row in range(len(keys)):  # For now, `numbers` has each key's first slot.
        high, low = halves(keys, row)
        numbers[row] = mix(np.uint64(high) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(low)) & np.uint64(mask)
    for row in range(len(keys)):
        if row + 2 * KEYS_AHEAD < len(keys):
            prefetch(slots, numbers[row + 2 * KEYS_AHEAD] * slots.itemsize)
            prefetch(known, slots[numbers[row + KEYS_AHEAD]] * known.strides[0])
        key, slot = halves(keys, row), numbers[row]
        while slots[slot] and halves(known, slots[slot]) != key:
            slot = (slot + 1) & mask
        if grow and not slots[slot]:
            for part in range(1 + PARTS):
                known[count, part] = keys[row, part]
            slots[slot] = count
            count += 1
        numbers[row] = slots[slot]
    return count
