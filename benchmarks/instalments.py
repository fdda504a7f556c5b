"""Learning in ten instalments, saving and loading between them, beside learning at once.

python benchmarks/instalments.py [adult] [20news]
"""

import csv
import lzma
import os
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import rosenblatt

INSTALMENTS, MOST_POINTS_LOST = 10, 2
DATA = Path(os.environ.get("ROSENBLATT_DATA", ""))


def adult(part: str) -> pl.DataFrame:
    with (DATA / f"adult.{'data' if part == 'train' else part}").open() as file:
        rows = [row for row in csv.reader(file, skipinitialspace=True) if len(row) == 15]
    return pl.DataFrame(rows, [*(f"x{j}" for j in range(14)), "label"], orient="row")


def newsgroups(part: str) -> pl.DataFrame:
    return pl.read_ndjson(lzma.decompress((DATA / f"20news/{part}.jsonl.xz").read_bytes()))["text", "label"]


GROUPS = {"adult": ("adult.data", adult), "20news": ("20news", newsgroups)}


def in_instalments(rows: pl.DataFrame) -> rosenblatt.Model:
    first, *others = (rows[part] for part in np.array_split(np.arange(len(rows)), INSTALMENTS))
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        rosenblatt.train(first, "label", holdout=0, out=path)
        for part in others:
            rosenblatt.train(part, start=path, out=path)
        return rosenblatt.load(path)


def main(names: list[str]) -> int:
    warnings.simplefilter("ignore")
    print(
        "| Data | At once | In instalments | Log loss at once | In instalments | Check |\n" + "|---" * 6 + "|"
    )
    missed = False
    for name in names or GROUPS:
        file, read = GROUPS[name]
        if not (DATA / file).exists():
            print(f"{name} is left out: ROSENBLATT_DATA holds no {file}.", file=sys.stderr)
            continue
        rows, test = read("train").sample(fraction=1, shuffle=True, seed=0), read("test")
        once = rosenblatt.train(rows, "label", holdout=0).evaluate(test)
        parts = in_instalments(rows).evaluate(test)
        met = 100 * (once.accuracy - parts.accuracy) <= MOST_POINTS_LOST
        missed |= not met
        print(
            f"| {name} | {once.accuracy:.1%} | {parts.accuracy:.1%} | {once.log_loss:.3f} "
            f"| {parts.log_loss:.3f} | {'met' if met else 'MISSED'} |"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
