"""Options that several commands share."""

import glob
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from rosenblatt.base.errors import InputError


def matching_paths(patterns: list[str]) -> list[str]:
    """Expand ~, * and ?, which Windows' shells leave to the program. A name that exists stands for itself."""
    paths = []
    for pattern in patterns:
        path = pattern if os.path.exists(pattern) else os.path.expanduser(pattern)
        matches = [] if os.path.exists(path) else glob.glob(path.replace("[", "[[]"), recursive=True)
        paths += sorted(matches) or [path]
    return paths


def matching_path(pattern: str | None) -> str | None:
    if pattern is None:
        return None
    path, *others = matching_paths([pattern])
    if others:
        raise InputError(f"{pattern} matches {1 + len(others):,} files, but only one can be read here.")
    return path


Data = Annotated[
    str, Argument(help="A file, - for standard input, or a built-in sample.", callback=matching_path)
]
SeveralData = Annotated[
    list[str],
    Argument(help="One or more files, - for standard input, or a built-in sample.", callback=matching_paths),
]
ModelFile = Annotated[Path, Argument(help="A file written by train --out.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, help="Settles every random choice.")]

Label = Annotated[
    str | None, Option(help="The column of classes, by name or number from 1. [default: the last]")
]
Features = Annotated[list[str] | None, Option(help="Use only these columns; repeat it, or use commas.")]
Categorical = Annotated[
    list[str] | None, Option(help="Read these columns, or the label, as categories, exactly as typed.")
]
Text = Annotated[list[str] | None, Option(help="Read these columns as free text, even if they repeat.")]
KnownCategorical = Annotated[
    list[str] | None, Option(help="Check that the model reads these columns as categories.")
]
Drop = Annotated[list[str] | None, Option(help="Leave these columns out.")]
Weight = Annotated[str | None, Option(help="The column of each row's count or weight.")]
Threshold = Annotated[
    float | None, Option(help="Predict the positive class where its probability reaches this.")
]

Out = Annotated[Path | None, Option(help="Write to this file, not to standard output.")]

READING = {
    "encoding": Annotated[str | None, Option(help="The text encoding, such as cp932.")],
    "delimiter": Annotated[str | None, Option(help="The character between cells, or tab, or space.")],
    "header": Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ],
    "header_line": Annotated[int | None, Option(help="The line that names the columns, from 1.")],
    "decimal": Annotated[str | None, Option(help="The decimal mark: . or ,")],
    "dates": Annotated[str | None, Option(help="How to read 01/02/03: dmy, mdy or ymd.")],
    "sheet": Annotated[str | None, Option(help="The workbook's sheet. [default: the first]")],
}

Rule = Annotated[str | None, Option(help="step, sign, mistake, adaline or sigmoid. [default: step]")]
Rate = Annotated[float | None, Option(help="The learning rate. [default: 1]")]
Init = Annotated[str | None, Option(help="zeros, random, or w1,...,wn,b. [default: zeros]")]
Order = Annotated[str | None, Option(help="cycle, shuffle, or sample (with replacement). [default: cycle]")]
MaxSteps = Annotated[int | None, Option(help="Stop learning after this many steps, each of one row.")]
FiresAtZero = Annotated[
    bool | None,
    Option("--fires-at-zero/--no-fires-at-zero", help="Whether a score of 0 gives 1. [default: it does]"),
]
Steps = Annotated[bool, Option("--steps", help="Print every step as it is worked on paper.")]

Gif = Annotated[Path | None, Option(help="Write an animation of the learning.")]
Html = Annotated[Path | None, Option(help="Write a page on which to step through the learning.")]
ReportPage = Annotated[Path | None, Option(help="Write the report as a page that can be sent on.")]
Plot = Annotated[Path | None, Option(help="Write a picture of the result (.png, .svg or .pdf).")]
Lang = Annotated[
    Literal["en", "ja"] | None,
    Option(help="The language of pictures, pages and gate. [default: en; a page follows its browser]"),
]


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say how to read a file. They arrive in its `**reading`."""
    *own, _ = inspect.signature(command).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [inspect.Parameter(name, keyword, default=None, annotation=READING[name]) for name in READING]
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    return command


def textbook_options(
    rate: float | None, init: str | None, order: str | None, max_steps: int | None,
    fires_at_zero: bool | None, rule: str | None = None,
) -> dict[str, Any]:  # fmt: skip
    """The textbook rule's options that were given, as `Neuron` takes them."""
    start = init if init is None or init in ("zeros", "random") else _starting_weights(init)
    learning = {"rate": rate, "init": start, "order": order, "max_steps": max_steps}
    given = learning | {"fires_at_zero": fires_at_zero, "rule": rule}
    return {name: value for name, value in given.items() if value is not None}


def _starting_weights(text: str) -> list[float]:
    try:
        return [float(part) for part in text.strip("[]() ").replace("−", "-").replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--init takes zeros, random, or numbers such as 1,1,-1.5, not {text!r}.") from None
