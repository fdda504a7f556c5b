"""Options that several commands share."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rosenblatt.errors import InputError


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
    str,
    Argument(
        help="A file, - for standard input, or a built-in sample.", show_default=False, callback=matching_path
    ),
]
SeveralData = Annotated[
    list[str],
    Argument(
        help="One or more files, - for standard input, or a built-in sample.",
        show_default=False,
        callback=matching_paths,
    ),
]
ModelFile = Annotated[Path, Argument(help="A file written by train --out.", show_default=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, help="Settles every random choice.")]

Label = Annotated[
    str | None, Option(help="The column of classes, by name or number from 1. [default: the last]")
]
Features = Annotated[list[str] | None, Option(help="Use only these columns; repeat it, or use commas.")]
Drop = Annotated[list[str] | None, Option(help="Leave these columns out.")]

Encoding = Annotated[str | None, Option(help="The text encoding, such as cp932.")]
Delimiter = Annotated[str | None, Option(help="The character between cells, or tab, or space.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,")]
Dates = Annotated[str | None, Option(help="How to read 01/02/2024: dmy or mdy.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet. [default: the first]")]

Rate = Annotated[float | None, Option(help="The learning rate. [default: 1]")]
Init = Annotated[str | None, Option(help="zeros, random, or w1,...,wn,b. [default: zeros]")]
Order = Annotated[str | None, Option(help="cycle, shuffle, or sample (with replacement). [default: cycle]")]
MaxSteps = Annotated[int | None, Option(help="The most rows to show.")]
FiresAtZero = Annotated[
    bool | None,
    Option("--fires-at-zero/--no-fires-at-zero", help="Whether a score of 0 gives 1. [default: it does]"),
]
Steps = Annotated[bool, Option("--steps", help="Print every step as it is worked on paper.")]

Gif = Annotated[Path | None, Option(help="Write an animation of the learning.")]
Html = Annotated[Path | None, Option(help="Write a page on which to step through the learning.")]
Plot = Annotated[Path | None, Option(help="Write a picture of the result (.png, .svg or .pdf).")]

SUFFIXES = {"gif": (".gif",), "plot": (".png", ".svg", ".pdf"), "html": (".html", ".htm")}
# A name that promises another format gives a file that will not open, perhaps in place of one that did.
OTHER_FORMATS = {".xlsx", ".xls", ".parquet", ".tsv", ".jsonl", ".gz", ".bz2", ".xz", ".zip"}.union(
    *SUFFIXES.values()
)


def textbook_options(
    rate: float | None, init: str | None, order: str | None, max_steps: int | None, fires_at_zero: bool | None
) -> dict[str, Any]:
    """Those that were given, as `Neuron` takes them."""
    start: Any = init
    if init not in (None, "zeros", "random"):
        try:
            start = [
                float(part) for part in str(init).strip("[]() ").replace("−", "-").replace(",", " ").split()
            ]
        except ValueError:
            raise InputError(
                f"--init takes zeros, random, or numbers such as 0.5,0.5,-1, not {init!r}."
            ) from None
    given = {
        "rate": rate,
        "init": start,
        "order": order,
        "max_steps": max_steps,
        "fires_at_zero": fires_at_zero,
    }
    return {name: value for name, value in given.items() if value is not None}


def check_format(out: Path | None, json: bool) -> None:
    """`--out` writes JSON or else CSV, whatever the name."""
    written, other = ("json", ".csv") if json else ("csv", ".json")
    if out and out.suffix.lower() in {other, *OTHER_FORMATS}:
        raise InputError(f"--out {out}: this writes {written.upper()}, so end the name in .{written}.")


def check_outputs(inputs: Iterable[str | Path | None], **outputs: Path | None) -> None:
    """Refuse a bad output path before any work is done."""
    taken: dict[Path, str] = {}
    sources = [0 if source == "-" else source for source in inputs if source is not None]
    for option, path in outputs.items():
        if path is None:
            continue
        if option in SUFFIXES and path.suffix.lower() not in SUFFIXES[option]:
            raise InputError(f"--{option} {path}: the name must end in {' or '.join(SUFFIXES[option])}.")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"--{option} {path}: {cause}.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"--{option} {path}: there is no permission to write it.")
        if path.is_file() and any(os.path.exists(s) and _same_file(os.stat(s), path.stat()) for s in sources):
            raise InputError(f"--{option} {path}: this is an input file, and writing would destroy it.")
        if taken.setdefault(path.resolve(), option) != option:
            raise InputError(f"--{option} {path}: --{taken[path.resolve()]} writes to the same file.")


def _same_file(one: os.stat_result, other: os.stat_result) -> bool:
    if one.st_ino and other.st_ino:
        return os.path.samestat(one, other)
    # Some Windows drives give every file inode 0. Under any name, a file still has one size and age.
    return all(
        getattr(one, fact) == getattr(other, fact) for fact in ("st_size", "st_mtime_ns", "st_ctime_ns")
    )
