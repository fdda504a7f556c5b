"""Text, against scikit-learn and fastText: python benchmarks/text.py [accuracy] [short] [news]

`accuracy` and `short` need `texts` in ROSENBLATT_DATA, and `news` needs `20news`. Times are of whole
processes, from file to saved model. The fastText case needs the `fasttext` command, as from conda-forge.
"""

import lzma
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from harness import Comparison, race, report

import rosenblatt

SHORT_TEXTS, SEEDS = ("polarity", "questions", "banking", "delivery"), range(5)
MOST_BEHIND = 0.007  # the accuracy by which any one set of short texts may trail the peer
FASTTEXT_EPOCHS = 25
TOLERANCE = 0.005  # of accuracy

PERCEPTRON = """
from sklearn.linear_model import Perceptron
model = make_pipeline(TfidfVectorizer(), Perceptron())
"""
SVM = """
from sklearn.svm import LinearSVC
shared = {{"sublinear_tf": True, "min_df": 2}}
words = TfidfVectorizer({words}, ngram_range=(1, 2), **shared)
characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **shared)
model = make_pipeline(make_union(words, characters), LinearSVC(C=0.5))
"""
SCIKIT_LEARN = """
import json, pickle, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
{model}
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
with open(sys.argv[2], "wb") as file:
    pickle.dump(model.fit([row["text"] for row in rows], [row["label"] for row in rows]), file)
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


def written(rows: list[pl.DataFrame], folder: Path) -> tuple[Path, Path, Path]:
    """The files of the training rows and the test rows, and where the peer is to save its model."""
    data, test = folder / "train.jsonl", folder / "test.jsonl"
    for part, path in zip(rows, (data, test), strict=True):
        part.write_ndjson(path)
    return data, test, folder / "model.pickle"


def against_scikit_learn(
    case: str, model: str, target: float, tolerance: float, rows: list[pl.DataFrame], folder: Path
) -> Comparison:
    (data, test, saved), script = written(rows, folder), SCIKIT_LEARN.format(model=model)
    ours, peer = race(lambda: train(data), lambda: run(sys.executable, "-c", script, data, saved))
    accuracy = rosenblatt.load(ours.result).evaluate(test).accuracy
    theirs = float(run(sys.executable, "-c", SCIKIT_LEARN_ACCURACY, test, saved))
    note = f"test accuracy {accuracy:.3f} / {theirs:.3f}"
    return Comparison(case, ours.seconds, peer.seconds, target, accuracy > theirs - tolerance, note)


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


def short_texts(source: Path, name: str) -> tuple[list[pl.DataFrame], str]:
    """The first three quarters of a set and the last, and the peer. Its words of Chinese are characters."""
    rows = pl.read_csv(lzma.decompress((source / f"texts/{name}.csv.xz").read_bytes()))
    cut = len(rows) * 3 // 4
    words = "analyzer='char'" if name == "delivery" else r"token_pattern=r'\w+|[!?]'"
    return [rows[:cut], rows[cut:]], SVM.format(words=words)


def accuracy(source: Path, folder: Path) -> int:
    found = {}
    for name in SHORT_TEXTS:
        rows, svm = short_texts(source, name)
        data, test, saved = written(rows, folder)
        models = (rosenblatt.train(data, "label", holdout=0, seed=seed) for seed in SEEDS)
        run(sys.executable, "-c", SCIKIT_LEARN.format(model=svm), data, saved)
        theirs = float(run(sys.executable, "-c", SCIKIT_LEARN_ACCURACY, test, saved))
        found[name] = np.array([np.mean([model.evaluate(test).accuracy for model in models]), theirs])
    mean = np.mean(list(found.values()), axis=0)
    print("| Accuracy, % | rosenblatt | `LinearSVC` |\n|---|---|---|")
    for name, (ours, theirs) in (found | {"**Mean**": mean}).items():
        print(f"| {name} | {100 * ours:.1f} | {100 * theirs:.1f} |")
    met = mean[0] >= mean[1] and all(ours >= theirs - MOST_BEHIND for ours, theirs in found.values())
    target = f"A mean no lower, and no set over {100 * MOST_BEHIND:.1f} point behind"
    print(f"\n{target}: {'met' if met else 'MISSED'}\n")
    return int(not met)


def short(source: Path, folder: Path) -> int:
    comparisons = []
    for name in SHORT_TEXTS:
        rows, svm = short_texts(source, name)
        comparisons.append(against_scikit_learn(name, svm, 3, MOST_BEHIND, rows, folder))
    return report(comparisons, "`LinearSVC`")


def news(source: Path, folder: Path) -> int:
    rows = [
        pl.read_ndjson(lzma.decompress((source / f"20news/{part}.jsonl.xz").read_bytes())).select(
            "text", "label"
        )
        for part in ("train", "test")
    ]
    case = "`TfidfVectorizer` and `Perceptron`"
    comparisons = [against_scikit_learn(case, PERCEPTRON, 2, TOLERANCE, rows, folder)]
    if shutil.which("fasttext"):
        comparisons.append(against_fasttext(rows, folder))
    else:
        print("fastText is left out: there is no `fasttext` command on the PATH.", file=sys.stderr)
    return report(comparisons, "Peer")


def main(names: list[str], folder: Path) -> int:
    source, missed = Path(os.environ.get("ROSENBLATT_DATA", "")), 0
    warnings.simplefilter("ignore")
    for group, needed in (accuracy, "texts"), (short, "texts"), (news, "20news"):
        if names and group.__name__ not in names:
            continue
        if (source / needed).exists():
            missed |= group(source, folder)
        else:
            print(f"`{group.__name__}` is left out: ROSENBLATT_DATA holds no {needed}.", file=sys.stderr)
    return missed


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        sys.exit(main(sys.argv[1:], Path(name)))
