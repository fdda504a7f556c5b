"""Training on data larger than memory."""

import os
import tempfile
from functools import partial

import numpy as np
import polars as pl
import pytest
from tables import SMALL, noisy, sized, write

import rosenblatt
from rosenblatt.base.arrays import Block
from rosenblatt.base.limits import Sizes
from rosenblatt.base.spool import Spool
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.storage import BatchSpool
from rosenblatt.engine.run import Run
from rosenblatt.read.table import Batch, Origin

train = partial(sized(rosenblatt.train), sizes=SMALL)


@pytest.mark.slow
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
    few, many = (sized(rosenblatt.train)(data, sizes=Sizes(size, sample_rows=500)) for size in (10**6, 5000))
    assert few.weights() == many.weights()


@pytest.mark.slow
def test_a9a_sorted_by_class(tmp_path, public_data):
    data = tmp_path / "sorted"
    lines = (public_data / "libsvm/a9a").read_text().splitlines(keepends=True)
    data.write_text("".join(sorted(lines, key=lambda line: line[:2])))
    options = {"test": public_data / "libsvm/a9a.t", "sizes": Sizes(block_bytes=8192, blocks_in_buffer=64)}
    whole, streamed = (
        train(data, stream=on, class_weight="none", **options).test_scores.accuracy for on in (False, True)
    )
    assert streamed == pytest.approx(whole, abs=0.005)
    assert streamed > 0.845


def test_every_buffer_is_bounded_and_mixed_and_every_row_comes_once():
    store, rows = sized(EncodedRows)(Spool(), sizes=SMALL), np.arange(100_000)
    store.add(Block(rows[:, None].astype(np.float32), (rows >= 80_000).astype(np.int32)), rows)
    buffers = [(X.copy(), labels) for X, labels, *_ in store.mixed(np.random.default_rng(0))]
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
    assert model.pipeline.schema.left_out == {"same": "constant"}
    assert {"number", "word = rare"} <= set(model.pipeline.encoder.features)


def test_every_libsvm_feature_is_kept_and_scaled(tmp_path):
    data = tmp_path / "d.svm"
    data.write_text("".join(f"{n % 2} 1:{n} {n + 2}:-3\n" for n in range(8000)))
    (column,) = train(data, stream=True, holdout=0, epochs=1).pipeline.encoder.columns
    assert column.indices == list(range(1, 8002))
    assert column.scales == [7999] + [3] * 8000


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


def test_ctrl_c_leaves_the_old_model_and_no_scratch(cli, tmp_path, monkeypatch):
    def interrupt(*_):
        assert os.listdir(tmp_path) == ["m.json"]  # so not even a kill could leave anything
        raise KeyboardInterrupt

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Run, "take_steps", interrupt)
    result = cli("train", "iris", "--stream", "--out", tmp_path / "m.json")
    assert result.code == 130
    assert "Interrupted" in result.err
    assert (tmp_path / "m.json").read_text() == "old"


def test_cells_come_back_from_the_scratch_file_bit_for_bit():
    random, spool = np.random.default_rng(0), BatchSpool()
    odd = [-0.0, 1e308, 5e-324, np.inf, np.nan, 2.0**24 + 1, 0.1 + 0.2, None]
    frames = [
        pl.DataFrame(
            {"growing": random.normal(size=9).round(decimals), "text": list("abcdefghi")}
            | {str(value): [1.5] * 8 + [value if decimals else 0.0] for value in odd}
        )
        for decimals in (0, 4, 2, 7, 12, 1)
    ]
    for cells in frames:
        spool.append(Batch(cells, np.arange(9), Origin("f")))
    found = [repr(batch.cells.rows()) for batch in spool]
    spool.close()
    assert found == [repr(cells.rows()) for cells in frames]
