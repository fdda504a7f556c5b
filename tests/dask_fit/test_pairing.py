"""On Dask, a row keeps its own label after a merge, a shuffle or a sort."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

from rosenblatt import InputError
from rosenblatt.distributed import pairing
from rosenblatt.distributed.partitions import partitions_of

ROWS, COLUMNS = 600, ["a", "b"]
OTHER = pd.DataFrame({"k": np.arange(50), "z": 1.0})
REORDERINGS = {
    "merge": lambda frame: frame.merge(dd.from_pandas(OTHER, 2), on="k", broadcast=False),
    "broadcast": lambda frame: frame.merge(dd.from_pandas(OTHER, 2), on="k", broadcast=True),
    "shuffle": lambda frame: frame.shuffle("k"),
    "set_index": lambda frame: frame.set_index("k"),
    "sort_values": lambda frame: frame.sort_values("k"),
}
PAIRED = {
    "frame and series": lambda frame: (frame[COLUMNS], frame.y),
    "two frames": lambda frame: (frame[COLUMNS] * 1, frame[["y"]]),
    "other partitions": lambda frame: (frame[COLUMNS], frame.y.repartition(npartitions=1)),
    "filtered apart": lambda frame: (frame[frame.b > 0][COLUMNS], frame.y[frame.b > 0]),
    "one array": lambda frame: ((both := frame[[*COLUMNS, "y"]].values)[:, :2], both[:, 2]),
}
COMPUTED_APART = {
    "values": lambda frame: (frame[COLUMNS].values, frame.y.values),
    "to_dask_array": lambda frame: (frame[COLUMNS].to_dask_array(), frame.y.to_dask_array()),
    "frame and array": lambda frame: (frame[COLUMNS], frame.y.values),
    "array and series": lambda frame: (frame[COLUMNS].values, frame.y),
    "labels in memory": lambda frame: (frame[COLUMNS], frame.y.compute().to_numpy()),
}


@pytest.fixture(scope="module", params=["disk", "tasks", "p2p"])
def method(request):
    with dask.config.set({"dataframe.shuffle.method": request.param}):
        if request.param == "p2p":
            with Client(n_workers=2, processes=False, protocol="inproc://", dashboard_address=None):
                yield request.param
        else:
            yield request.param


@pytest.fixture
def frame(tmp_path):
    """Column a repeats the label. It is in Parquet, where Dask's partitions depend on the columns read."""
    random = np.random.default_rng(0)
    y = random.integers(7, size=ROWS)
    table = pd.DataFrame({"a": y * 1.0, "b": 1 + random.random(ROWS), "k": np.arange(ROWS) % 50, "y": y})
    dd.from_pandas(table, 4).to_parquet(tmp_path)
    return dd.read_parquet(tmp_path)


def assert_paired(X, y):
    parts = dask.compute(*partitions_of(X, y).parts)
    labels = np.concatenate([labels for _, labels in parts])
    assert len(labels) == ROWS
    assert np.array_equal(np.concatenate([rows[:, 0] for rows, _ in parts]), labels)


@pytest.mark.slow
@pytest.mark.parametrize("reordering", REORDERINGS)
def test_columns_of_one_frame_are_paired(method, frame, reordering):
    for form in PAIRED.values():
        assert_paired(*form(REORDERINGS[reordering](frame)))


@pytest.mark.slow
@pytest.mark.parametrize("reordering", REORDERINGS)
def test_sides_computed_apart_are_refused(method, frame, reordering):
    for form in COMPUTED_APART.values():
        with pytest.raises(InputError, match=r"frame\.persist\(\)"):
            partitions_of(*form(REORDERINGS[reordering](frame)))


@pytest.mark.slow
@pytest.mark.parametrize("reordering", REORDERINGS)
def test_persisting_pairs_every_form(method, frame, reordering):
    persisted = REORDERINGS[reordering](frame).persist()
    for form in COMPUTED_APART.values():
        assert_paired(*form(persisted))


@pytest.mark.parametrize(
    ("step", "shuffle_method", "reordering"),
    [
        ("diskshuffle", "disk", "shuffle"),
        ("taskshuffle", "tasks", "shuffle"),
        ("p2pshuffle", "p2p", "shuffle"),
        ("hashjoinp2p", "p2p", "merge"),
        ("broadcastjoin", "tasks", "broadcast"),
    ],
)
def test_dask_still_uses_each_task_name_that_the_guard_looks_for(frame, step, shuffle_method, reordering):
    """If Dask renames one, put the new name in `REORDERING_STEPS`, or labels may be mispaired in silence."""
    with dask.config.set({"dataframe.shuffle.method": shuffle_method}):
        tasks = dict(REORDERINGS[reordering](frame)[COLUMNS].values.__dask_graph__())
    assert any(step in name for name in pairing._pending_reorderings(tasks))


@pytest.mark.slow
def test_every_form_is_paired_where_nothing_reorders(frame):
    for form in (PAIRED | COMPUTED_APART).values():
        assert_paired(*form(frame))


def test_a_users_own_shuffle_runs_once(frame):
    for form in PAIRED.values():
        assert_paired(*form(frame.map_partitions(lambda part: part.sample(frac=1))))
