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

IMPORTED_BY = os.getpid()
FORKED_WITHOUT_EXEC = 0x40  # one of Linux's process flags
MAX_SECONDS = 20


def require_working_polars() -> None:
    if (trial := _trial(os.getpid())) and trial.is_alive():
        raise RuntimeError(
            "Tables cannot be read in this process: it was forked after its parent had used Polars, whose "
            "threads do not survive a fork. Start it with the spawn or forkserver method, as in "
            'multiprocessing.get_context("spawn").Pool().'
        )


@cache
def _trial(process: int) -> Thread | None:
    """In a forked process, a thread that has read a tiny table, or else is stuck."""
    if process == IMPORTED_BY and not _forked_before_import():
        return None
    trial = Thread(target=lambda: pl.read_csv(b"x\n2\n1\n").sort("x"), daemon=True)
    trial.start()
    for _ in range(MAX_SECONDS):
        worked = time.process_time()
        trial.join(1)
        # On a busy machine the trial is slow, but a stuck one uses no processor time at all.
        if not trial.is_alive() or time.process_time() - worked < 0.001:
            break
    return trial


def _forked_before_import() -> bool:
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except OSError:  # not Linux
        return multiprocessing.get_start_method(allow_none=True) == "fork"
    return bool(int(flags) & FORKED_WITHOUT_EXEC)
