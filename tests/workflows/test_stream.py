"""Training on data larger than memory, and on several files."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count

import numpy as np
import polars as pl
import pytest

import rosenblatt
from rosenblatt.base.limits import Sizes
from rosenblatt.base.report import reporting_to
from rosenblatt.base.spool import Spool
from rosenblatt.cli.terminal import Terminal
from rosenblatt.engine.run import Run
from rosenblatt.workflows import memory
from rosenblatt.workflows.blocks import Blocks

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")


# Everything scaled down, so that a small file makes many batches and buffers.
SMALL = Sizes(batch_bytes=50_000, large_file=0, sample_rows=1000, block_bytes=2048, blocks_in_buffer=64)
train = partial(rosenblatt.train, sizes=SMALL)


def noisy(rows, classes=2, seed=0):
    weights = np.random.default_rng(99).standard_normal((8, classes))
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, 8)).round(3)
    labels = (X @ weights + random.standard_normal((rows, classes))).argmax(axis=1)
    return pl.DataFrame(X, list("abcdefgh")).with_columns(label=labels)


def write(frame, path):
    if path.suffix == ".svm":
        pairs = [pl.format(f"{place + 1}:{{}}", name) for place, name in enumerate(frame.columns[:-1])]
        frame.select("label", *pairs).write_csv(path, include_header=False, separator=" ")
    else:
        (frame.write_parquet if path.suffix == ".parquet" else frame.write_csv)(path)
    return path


@pytest.mark.parametrize(("suffix", "classes"), [("csv", 2), ("csv", 4), ("parquet", 2), ("svm", 2)])
def test_a_file_sorted_by_class_trains_as_well_as_in_memory(tmp_path, suffix, classes):
    data = write(noisy(30_000, classes).sort("label"), tmp_path / f"train.{suffix}")
    test = write(noisy(10_000, classes, seed=1), tmp_path / f"test.{suffix}")
    whole, streamed = (train(data, test=test, epochs=5, stream=stream) for stream in (False, True))
    assert streamed.test_scores.accuracy == pytest.approx(whole.test_scores.accuracy, abs=0.005)
    assert streamed.training["rows"] == 30_000
    assert streamed.evaluate(data).accuracy == streamed.training["train_accuracy"]


def test_rows_that_fit_one_buffer_give_the_same_model_streamed(tmp_path):
    data = write(noisy(3000, 3), tmp_path / "d.csv")
    assert rosenblatt.train(data, stream=True).weights() == rosenblatt.train(data).weights()


def test_the_batches_do_not_change_the_model(tmp_path):
    data = write(noisy(3000, 3), tmp_path / "d.csv")
    few, many = (rosenblatt.train(data, sizes=Sizes(size, sample_rows=500)) for size in (10**6, 5000))
    assert few.weights() == many.weights()


def test_a9a_sorted_by_class(tmp_path, public_data):
    data = tmp_path / "sorted"
    lines = (public_data / "libsvm/a9a").read_text().splitlines(keepends=True)
    data.write_text("".join(sorted(lines, key=lambda line: line[:2])))
    options = {"test": public_data / "libsvm/a9a.t", "sizes": Sizes(block_bytes=8192, blocks_in_buffer=64)}
    whole, streamed = (train(data, stream=on, **options).test_scores.accuracy for on in (False, True))
    assert streamed == pytest.approx(whole, abs=0.005)
    assert streamed > 0.845


def test_every_buffer_is_bounded_and_mixed_and_every_row_comes_once():
    store, rows = Blocks(Spool(), SMALL), np.arange(100_000)
    store.add(rows[:, None].astype(np.float32), (rows >= 80_000).astype(np.int32), rows)
    buffers = list(store.mixed(np.random.default_rng(0)))
    store.store.close()
    assert np.array_equal(np.sort(np.concatenate([X[:, 0] for X, _ in buffers])), rows)
    for X, labels in buffers:
        assert X.nbytes <= 64 * 2048
        assert labels.mean() == pytest.approx(0.2, abs=0.03)
        assert np.array_equal(labels, X[:, 0] >= 80_000)


def test_the_seed_settles_the_model_and_each_class_gives_its_share(cli, tmp_path):
    frame = noisy(5000, 3)
    data = write(frame, tmp_path / "d.csv")
    first, again, other = (train(data, stream=True, epochs=2, seed=n).weights() for n in (1, 1, 2))
    assert first == again != other
    held = sum(round(size / 5) for size in frame["label"].value_counts()["count"])
    assert f"of {held:,}" in cli("train", data, "--stream", "--epochs", 1).out


def test_separable_data_stops_early(cli):
    result = cli("train", "iris", "--stream", "--holdout", 0, "--json").json
    assert result["stop_reason"] == "max_iter"
    model = rosenblatt.train({"x": [-2, -1, 1, 2], "y": list("aabb")}, stream=True)
    assert (model.training["stop_reason"], model.training["train_accuracy"]) == ("separated", 1)


def test_rare_values_are_not_lost_to_the_sample(tmp_path):
    row = pl.int_range(pl.len())
    frame = noisy(20_000).select(
        pl.when(row == 17_001).then(1).when(row.is_between(5, 20)).then(None).otherwise(0).alias("number"),
        pl.when(row == 9_001).then(pl.lit("rare")).otherwise(pl.lit("usual")).alias("word"),
        pl.lit(7).alias("same"),
        pl.all(),
    )
    model = train(write(frame, tmp_path / "d.csv"), stream=True, holdout=0, epochs=1)
    assert model.encoder.left_out == {"same": "constant"}
    assert {"number", "word = rare"} <= set(model.encoder.features)


def test_every_libsvm_feature_is_kept_and_scaled(tmp_path):
    data = tmp_path / "d.svm"
    data.write_text("".join(f"{n % 2} 1:{n} {n + 2}:-3\n" for n in range(8000)))
    (column,) = train(data, stream=True, holdout=0, epochs=1).encoder.columns
    assert column.indices == list(range(1, 8002))
    assert column.scales == [7999] + [3] * 8000


@pytest.mark.parametrize("how", [[], ["--stream"]])
def test_several_files_are_matched_by_name(cli, tmp_path, how):
    frame = noisy(900)
    second = frame[300:600].select(frame.columns[::-1]).rename(str.upper).with_columns(extra=1)
    second = second.cast({"LABEL": pl.Float64})
    frame[600:].write_csv(tmp_path / "3.csv", separator=";", decimal_comma=True)
    parts = write(frame[:300], tmp_path / "1.csv"), write(second, tmp_path / "2.parquet"), tmp_path / "3.csv"
    weights = []
    for files in (parts, [write(frame, tmp_path / "all.csv")]):
        result = cli("train", *files, *how, "--holdout", 0, "--out", tmp_path / "m.json", "--json")
        assert result.json["rows"] == 900
        weights.append(rosenblatt.load(tmp_path / "m.json").weights()["1"])
    assert weights[0] == pytest.approx(weights[1], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\n1,a\n2,b\n", "second: it lacks the column 'z'"),
        ("z,x,y\n1,2,a\n3,inf,b\n", "second, line 3, column 'x'"),
        ("1 1:2\n0 1:3\n", "only one is a libsvm file"),
        (None, "second: there is no such file"),
    ],
)
def test_a_fault_in_a_later_file_is_named(cli, tmp_path, text, expected):
    (tmp_path / "first").write_text("x,z,y\n1,5,a\n2,6,b\n")
    if text:
        (tmp_path / "second").write_text(text)
    result = cli("train", tmp_path / "first", tmp_path / "second", "--stream")
    assert result.code == 2
    assert expected in result.err


def test_a_short_row_is_found_even_if_a_long_one_makes_up_for_it(cli, tmp_path):
    lines = noisy(5000).write_csv().splitlines()
    lines[3000], lines[3001] = lines[3000].rpartition(",")[0], lines[3001] + ","
    (tmp_path / "d.csv").write_text("\n".join(lines))
    with pytest.raises(rosenblatt.InputError, match="line 3001: the row has 8 cells"):
        train(tmp_path / "d.csv", stream=True)


@pytest.mark.parametrize("option", [("--model", "kernel"), ("--model", "neuron"), ("--gif", "a.gif")])
def test_what_needs_the_rows_in_memory_is_refused(cli, option):
    result = cli("train", "iris", "--stream", *option)
    assert result.code == 2
    assert "--stream" in result.err


def test_progress_shows_rows_a_second(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with reporting_to(Terminal(clock=count().__next__)):
        rosenblatt.train("iris", stream=True)
    assert "Training: 120 rows, 120 rows a second" in capsys.readouterr().err


def test_ctrl_c_leaves_the_old_model_and_no_scratch(cli, tmp_path, monkeypatch):
    def interrupt(*_):
        assert os.listdir(tmp_path) == ["m.json"]  # so not even a kill could leave anything
        raise KeyboardInterrupt

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Run, "advance", interrupt)
    result = cli("train", "iris", "--stream", "--out", tmp_path / "m.json")
    assert result.code == 130
    assert "Interrupted" in result.err
    assert (tmp_path / "m.json").read_text() == "old"


def limited(limit, size, folder, *arguments):
    code = (
        f"import resource as r; r.setrlimit(r.{limit}, ({size},) * 2); import rosenblatt.cli as c; c.main()"
    )
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # each takes address space
    environment = os.environ | threads | {"TMPDIR": str(folder)}
    command = [sys.executable, "-c", code, "train", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@linux
def test_a_full_disk_leaves_the_old_model_and_no_scratch(tmp_path):
    data, model = write(noisy(5000), tmp_path / "d.csv"), tmp_path / "m.json"
    model.write_text(json.dumps("old"))
    result = limited("RLIMIT_FSIZE", 100_000, tmp_path, data, "--stream", "--out", model)
    assert result.returncode == 2
    assert "set TMPDIR" in result.stderr
    assert json.loads(model.read_text()) == "old"
    assert sorted(os.listdir(tmp_path)) == ["d.csv", "m.json"]


@linux
def test_a_file_past_the_address_space_is_refused(tmp_path):
    data = write(noisy(50_000), tmp_path / "d.csv")
    os.truncate(data, 16 << 30)  # a hole, which takes no disk
    result = limited("RLIMIT_AS", 4 << 30, tmp_path, data, "--encoding", "utf-8")
    assert result.returncode == 2
    assert "With --stream" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"meminfo": "MemTotal: 9999999 kB\nMemAvailable:   4 kB\n"},
        {"self/cgroup": "0::/a/b\n", "a/b/memory.max": "max\n", "a/memory.max": "5096\n",
         "a/memory.current": "3000\n", "a/memory.stat": "anon 1000\nfile 2000\nfile_mapped 5\n"},
        {"self/cgroup": "4:memory:/outside\n", "memory/memory.limit_in_bytes": "4096\n"},
    ],
)  # fmt: skip
def test_a_file_past_the_free_memory_is_refused(cli, tmp_path, monkeypatch, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name, value in {"PROC": tmp_path, "CGROUPS": tmp_path, "SMALL": 0, "RESERVE": 0}.items():
        monkeypatch.setattr(memory, name, value)
    data = write(noisy(500), tmp_path / "d.csv")
    assert memory.free_memory() == 4096
    assert "With --stream" in cli("train", data).err
    assert cli("train", data, "--stream").code == 0
