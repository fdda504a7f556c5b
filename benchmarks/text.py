"""Whole processes on text: 20 newsgroups from file to saved model, against scikit-learn and fastText.

It needs `20news` in ROSENBLATT_DATA. The fastText case needs the `fasttext` command, as from conda-forge.
"""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from harness import Comparison, race, report

import rosenblatt

FASTTEXT_EPOCHS = 25
TOLERANCE = 0.005  # of accuracy

SCIKIT_LEARN = """
import json, pickle, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
with open(sys.argv[2], "wb") as file:
    pickle.dump(make_pipeline(TfidfVectorizer(), Perceptron()).fit(texts, labels), file)
"""
SCIKIT_LEARN_ACCURACY = """
import json, pickle, sys
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
with open(sys.argv[2], "rb") as file:
    print(pickle.load(file).score([row["text"] for row in rows], [row["label"] for row in rows]))
"""


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def train(data: Path) -> Path:
    """With the defaults, but on every row, as the peers are."""
    model = data.with_name("model.json")
    run(sys.executable, "-m", "rosenblatt", "train", data, "--label", "label", "--holdout", 0, "--out", model)
    return model


def against_scikit_learn(rows: list[pl.DataFrame], folder: Path) -> Comparison:
    data, test, saved = folder / "train.jsonl", folder / "test.jsonl", folder / "model.pickle"
    for part, path in zip(rows, (data, test), strict=True):
        part.write_ndjson(path)
    ours, peer = race(lambda: train(data), lambda: run(sys.executable, "-c", SCIKIT_LEARN, data, saved))
    accuracy = rosenblatt.load(ours.result).evaluate(test).accuracy
    theirs = float(run(sys.executable, "-c", SCIKIT_LEARN_ACCURACY, test, saved))
    case, note = "`TfidfVectorizer` and `Perceptron`", f"test accuracy {accuracy:.3f} / {theirs:.3f}"
    return Comparison(case, ours.seconds, peer.seconds, 2, accuracy > theirs - TOLERANCE, note)


def against_fasttext(rows: list[pl.DataFrame], folder: Path) -> Comparison:
    """Both read the same lines. fastText neither shuffles, lowers nor parts punctuation, so that is done."""
    data, test, saved = folder / "train.txt", folder / "test.txt", folder / "fasttext"
    words = pl.col("text").str.to_lowercase().str.replace_all(r"\W+", " ")
    for part, path in zip(rows, (data, test), strict=True):
        lines = part.sample(fraction=1, shuffle=True, seed=0).select(
            pl.format("__label__{} {}", "label", words)
        )
        lines.write_csv(path, include_header=False, quote_style="never")
    options = [
        "-input",
        data,
        "-output",
        saved,
        "-epoch",
        FASTTEXT_EPOCHS,
        "-lr",
        1,
        "-thread",
        os.cpu_count(),
    ]
    ours, peer = race(lambda: train(data), lambda: run("fasttext", "supervised", *options), repeats=2)
    accuracy = rosenblatt.load(ours.result).evaluate(test).accuracy
    theirs = float(run("fasttext", "test", f"{saved}.bin", test).partition("P@1")[2].split()[0])
    case, note = f"fastText, {FASTTEXT_EPOCHS} epochs", f"test accuracy {accuracy:.3f} / {theirs:.3f}"
    return Comparison(case, ours.seconds, peer.seconds, 4, accuracy > theirs - TOLERANCE, note)


def main(folder: Path) -> int:
    source = Path(os.environ.get("ROSENBLATT_DATA", ""), "20news")
    if not source.exists():
        print("20 newsgroups is left out: ROSENBLATT_DATA holds no 20news.", file=sys.stderr)
        return 0
    rows = [
        pl.read_ndjson(lzma.decompress((source / f"{part}.jsonl.xz").read_bytes())).select("text", "label")
        for part in ("train", "test")
    ]
    comparisons = [against_scikit_learn(rows, folder)]
    if shutil.which("fasttext"):
        comparisons.append(against_fasttext(rows, folder))
    else:
        print("fastText is left out: there is no `fasttext` command on the PATH.", file=sys.stderr)
    return report(comparisons, "Peer")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        sys.exit(main(Path(name)))
