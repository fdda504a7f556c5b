"""Refusing to read tables in a forked child where Polars would hang.

A fork copies Polars' thread pools but not their threads, so work that is given to them waits for ever.
Polars cannot be asked whether that has happened, so a forked child tries it on a tiny table.
"""

import multiprocessing
import os
import time
from functools import cache
from pathlib import Path
from threading import Thread

import polars as pl

IMPORTING_PID = os.getpid()
FORKED_WITHOUT_EXEC = 0x40  # one of Linux's process flags
MAX_SECONDS = 20


def require_working_polars() -> None:
    probe = _probe_polars(os.getpid())
    if probe is not None and probe.is_alive():
        raise RuntimeError(
            "Tables cannot be read in this process: it was forked after its parent had used Polars, whose "
            "threads do not survive a fork. Start it with the spawn or forkserver method, as in "
            'multiprocessing.get_context("spawn").Pool().'
        )


@cache
def _probe_polars(process: int) -> Thread | None:
    """In a forked process, a thread that tried to read a tiny table. If it is still alive, it is stuck."""
    if process == IMPORTING_PID and not _forked_before_import():
        return None
    probe = Thread(target=lambda: pl.read_csv(b"x\n2\n1\n").sort("x"), daemon=True)
    probe.start()
    for _ in range(MAX_SECONDS):
        cpu_time_before = time.process_time()
        probe.join(1)
        # On a busy machine the probe is slow, but a stuck one uses no processor time at all.
        if not probe.is_alive() or time.process_time() - cpu_time_before < 0.001:
            break
    return probe


def _forked_before_import() -> bool:
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except OSError:  # not Linux
        return multiprocessing.get_start_method(allow_none=True) == "fork"
    return bool(int(flags) & FORKED_WITHOUT_EXEC)
