"""Sharing matrix products between cores."""

from threading import Barrier

import numpy as np
from threadpoolctl import ThreadpoolController

from rosenblatt.engine import blas


def test_every_core_works_where_blas_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(blas, "_blas", lambda: ThreadpoolController().select(user_api=[]))  # as on macOS
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    all_three = Barrier(3, timeout=10)

    def meet(strip):
        all_three.wait()
        return strip

    rows = np.arange(6)
    with blas.strip_workers(strip=2) as in_strips:
        assert np.array_equal(in_strips(meet, rows), rows)
