"""The translations for pictures, pages and `gate`. The text is in `catalogue/`, and is referred to by key."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from rosenblatt.base.errors import InputError
from rosenblatt.base.text import printable

Language = Literal["en", "ja"]


class Phrase:
    """A key of the catalogue and the values for its placeholders, in no language yet."""

    def __init__(self, key: str, *values: "Text | int") -> None:
        self.key, self.values = key, values


Text = Phrase | str  # a str is the same in every language, such as a column's name or an equation


class Translatable(str):
    """A warning in English that keeps its phrase, so that a page can give it in either language."""

    phrase: Phrase


def translatable(phrase: Phrase) -> Translatable:
    text = Translatable(say(phrase, "en"))
    text.phrase = phrase
    return text


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """For each key, its text in each language."""
    files = sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
    # The files are read as one document, so that TOML refuses a duplicate key.
    return tomllib.loads("\n".join(file.read_text("utf-8") for file in files))


def say(text: Text | int, lang: Language) -> str:
    """The text in one language. A key that ends in `_one` stands in when the first value is 1."""
    if not isinstance(text, Phrase):
        return text if isinstance(text, str) else f"{text:,}"
    singular = catalogue().get(f"{text.key}_one") if text.values[:1] == (1,) else None
    return (singular or catalogue()[text.key])[lang].format(*(say(value, lang) for value in text.values))


def check_language(lang: object) -> None:
    if lang not in ("en", "ja"):
        raise InputError(f"lang must be 'en' or 'ja', not {printable(repr(lang), 40)}.")
