"""Parameter mixing against passing scikit-learn's `partial_fit` over the same partitions in turn."""

import sys
from typing import Any

import dask
import dask.array as da
import numpy as np
from data import dense_binary
from distributed import Client, LocalCluster, wait
from harness import Comparison, race, report
from sklearn.linear_model import Perceptron as Peer

import rosenblatt

ROWS, TEST_ROWS, COLUMNS, PARTITIONS, PASSES = 1_000_000, 100_000, 100, 8, 5


def learn(model: Peer, X: Any, y: Any) -> Peer:
    return model.partial_fit(X, y, classes=[0, 1])


def in_turn(X: da.Array, y: da.Array) -> Peer:
    """The model visits each partition where it lies, and all the passes are one graph."""
    model = dask.delayed(Peer())
    for block, labels in PASSES * list(zip(X.to_delayed().flat, y.to_delayed(), strict=True)):
        model = dask.delayed(learn)(model, block, labels)
    return model.compute()


def compare(case: str, X: da.Array, y: da.Array, test: tuple[Any, Any]) -> Comparison:
    ours, peer = race(
        lambda: rosenblatt.distributed.fit(rosenblatt.Perceptron(max_iter=PASSES, tol=None), X, y),
        lambda: in_turn(X, y),
    )
    scores = [timing.result.score(*test) for timing in (ours, peer)]
    note = "test accuracy {:.3f} / {:.3f}".format(*scores)
    return Comparison(case, ours.seconds, peer.seconds, 3, scores[0] >= scores[1], note)


def main() -> int:
    X, y = dense_binary(ROWS + TEST_ROWS, COLUMNS, np.float64)
    test, size = (X[ROWS:], y[ROWS:]), ROWS // PARTITIONS
    starts = range(0, ROWS, size)
    lazy = [da.from_array(X[:ROWS], (size, -1), name=False), da.from_array(y[:ROWS], size, name=False)]
    rows = [compare("threads", *dask.persist(*lazy), test)]
    del lazy
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster) as client:
        workers, blocks = list(client.nthreads()), []
        for place, start in enumerate(starts):
            part = [X[start : start + size], y[start : start + size]]
            futures = client.scatter(part, workers=workers[place % len(workers)], hash=False)
            blocks.append([da.from_delayed(f, a.shape, a.dtype) for f, a in zip(futures, part, strict=True)])
        held = dask.persist(*(da.concatenate(side) for side in zip(*blocks, strict=True)))
        wait(held)
        rows.append(compare("2 worker processes", *held, test))
    return report(rows, "partial_fit in turn")


if __name__ == "__main__":
    sys.exit(main())
