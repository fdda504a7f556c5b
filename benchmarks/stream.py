"""Whole processes on large files: streaming against Vowpal Wabbit, plain training against pandas, and memory.

Give `plain`, `wide`, `streamed` or `memory` to run only those.
It needs Linux and 10 GB in the temporary folder.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from harness import Comparison, race, report

ROWS, COLUMNS, PASSES = 200_000, 100, 5  # 150 MB as CSV
STREAMED_ROWS = 7 * ROWS  # over 1 GB
WIDE_ROWS, WIDE_COLUMNS = 100, 20_000  # as in a table of genes
MAX_MEGABYTES = 600

# A child's peak memory starts from its parent's, so a small process stands between us and it.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
VOWPAL_WABBIT = """
import sys, vowpalwabbit
data, model, passes = sys.argv[1:]
vowpalwabbit.Workspace(
    f"-d {data} -f {model} --passes {passes} --cache --kill_cache --holdout_off --loss_function hinge --quiet"
).finish()
"""
VOWPAL_WABBIT_ERROR = """
import sys, vowpalwabbit
workspace = vowpalwabbit.Workspace(f"-d {sys.argv[1]} -i {sys.argv[2]} --testonly --binary --quiet")
print(workspace.get_sum_loss() / workspace.get_weighted_examples())
"""
PANDAS = """
import sys, pandas
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
X = pandas.read_csv(sys.argv[1])
y = X.pop("label")
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
model = make_pipeline(StandardScaler(), Perceptron(max_iter=int(sys.argv[2]), tol=None)).fit(X, y)
model.score(X, y)
print(model.score(X_test, y_test))
"""


@dataclass(frozen=True)
class Process:
    printed: str
    megabytes: float


def python(*arguments: object) -> Process:
    command = [sys.executable, "-Sc", MEASURE, sys.executable, *map(str, arguments)]
    *lines, peak = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return Process("\n".join(lines), int(peak) * 1024 / 1e6)


def train(data: Path, *options: object) -> Process:
    model = data.with_name("model.json")
    return python("-m", "rosenblatt", "train", data, "--epochs", PASSES, "--json", "--out", model, *options)


def table(rows: int, columns: int = COLUMNS) -> pl.DataFrame:
    """Normal features with four decimals, and a noisy linear label."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns)).round(4)
    scores = X @ random.standard_normal(columns) + 3 * random.standard_normal(rows)
    names = [f"x{place}" for place in range(columns)]
    return pl.DataFrame(X, names).with_columns(label=np.where(scores > 0, 1, -1))


def streamed(folder: Path) -> int:
    """`--stream` against Vowpal Wabbit, each on its own text format."""
    rows, csv, vw, vw_model = (
        table(STREAMED_ROWS),
        folder / "rows.csv",
        folder / "rows.vw",
        folder / "model.vw",
    )
    rows.write_csv(csv)
    pairs = [pl.format(f"{place}:{{}}", name) for place, name in enumerate(rows.columns[:-1])]
    rows.select("label", pl.lit("|"), *pairs).write_csv(vw, include_header=False, separator=" ")
    del rows
    os.sync()  # or the first runs would share the disk with these files

    ours, peer = race(
        lambda: train(csv, "--stream", "--holdout", 0),
        lambda: python("-c", VOWPAL_WABBIT, vw, vw_model, PASSES),
    )
    accuracy = json.loads(ours.result.printed)["train_accuracy"]
    theirs = 1 - float(python("-c", VOWPAL_WABBIT_ERROR, vw, vw_model).printed)
    note = f"training accuracy {accuracy:.3f} / {theirs:.3f}; {peaks(ours.result, peer.result)}"
    case = f"`--stream` / Vowpal Wabbit, {csv.stat().st_size / 1e9:.1f} GB"
    comparison = Comparison(case, ours.seconds, peer.seconds, 2, accuracy > theirs - 0.005, note)
    return report([comparison], "Peer") | (ours.result.megabytes >= MAX_MEGABYTES)


def plain(folder: Path) -> int:
    """Training in memory, against pandas with scikit-learn."""
    table(ROWS).write_csv(csv := folder / "rows.csv")
    ours, peer = race(lambda: train(csv), lambda: python("-c", PANDAS, csv, PASSES))
    accuracy, theirs = json.loads(ours.result.printed)["test_accuracy"], float(peer.result.printed)
    note = f"test accuracy {accuracy:.3f} / {theirs:.3f}; {peaks(ours.result, peer.result)}"
    case = f"`train` / pandas and scikit-learn, {csv.stat().st_size / 1e6:.0f} MB"
    comparison = Comparison(case, ours.seconds, peer.seconds, 2, accuracy > theirs - 0.005, note)
    return report([comparison], "Peer") | (ours.result.megabytes >= peer.result.megabytes)


def wide(folder: Path) -> int:
    """Few rows and many columns, with our default number of epochs, against pandas with scikit-learn."""
    table(WIDE_ROWS, WIDE_COLUMNS).write_csv(csv := folder / "rows.csv")
    ours, peer = race(
        lambda: python("-m", "rosenblatt", "train", csv, "--json", "--out", folder / "model.json"),
        lambda: python("-c", PANDAS, csv, PASSES),
    )
    # So few rows teach neither side much, so the check is only that ours fits them.
    has_learnt = json.loads(ours.result.printed)["train_accuracy"] == 1
    case = f"`train` / pandas and scikit-learn, {WIDE_ROWS} × {WIDE_COLUMNS:,}"
    note = peaks(ours.result, peer.result)
    return report([Comparison(case, ours.seconds, peer.seconds, 1.5, has_learnt, note)], "Peer")


def peaks(ours: Process, peer: Process) -> str:
    return f"peak {ours.megabytes:.0f} / {peer.megabytes:.0f} MB"


def memory(folder: Path) -> int:
    """A table of 200 MB as text, and the same rows ten times over, sorted by class."""
    classes, model, highest = table(270_000).partition_by("label"), folder / "model.json", 0.0
    print("| File | `train --stream` | `evaluate` | `predict` |\n|---|---|---|---|")
    for form, write in [("CSV", pl.DataFrame.write_csv), ("Parquet", pl.DataFrame.write_parquet)]:
        for times in (1, 10):
            data, cells = folder / "large", []
            write(pl.concat([rows for rows in classes for _ in range(times)], rechunk=False), data)
            for command in (
                ["train", data, "--stream", "--epochs", PASSES, "--out", model],
                ["evaluate", model, data],
                ["predict", model, data, "--out", folder / "predictions.csv"],
            ):
                start = time.perf_counter()
                peak = python("-m", "rosenblatt", *command).megabytes
                cells.append(f"{time.perf_counter() - start:.1f} s, {peak:.0f} MB")
                highest = max(highest, peak)
            size = f"{270_000 * times:,} rows, {data.stat().st_size / 1e6:,.0f} MB"
            print(f"| {form}, {size} | {' | '.join(cells)} |", flush=True)
    return int(highest >= MAX_MEGABYTES)


if __name__ == "__main__":
    groups, status = {group.__name__: group for group in (plain, wide, streamed, memory)}, 0
    if unknown := set(sys.argv[1:]) - set(groups):
        sys.exit(f"Choose among {', '.join(groups)}, not {', '.join(sorted(unknown))}.")
    for name in sys.argv[1:] or groups:
        with TemporaryDirectory() as folder:
            status |= groups[name](Path(folder))
    sys.exit(status)
