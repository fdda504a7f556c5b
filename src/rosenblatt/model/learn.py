"""From files to a trained model, in memory or streamed. The compiler loads while the files are read."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.model.dataset import LARGE_FILE, Dataset, Roles, Voice
from rosenblatt.model.memory import require_memory
from rosenblatt.model.plan import Plan
from rosenblatt.model.spooled import Parsed, SpooledDataset
from rosenblatt.tables.read import open_table
from rosenblatt.tables.several import joined
from rosenblatt.tables.spool import Spool
from rosenblatt.tables.table import ReadOptions

if TYPE_CHECKING:
    from rosenblatt.model.training import Training

# Even numbers with many digits take this much of their size as text. Reading watches for the rest.
LEAST_MEMORY_PER_BYTE = 0.5


def learn(
    sources: Sequence[Any], plan: Plan, options: ReadOptions, voice: Voice
) -> tuple["Training", Dataset | None]:
    """Also returns the rows, unless they were streamed."""
    with open_table(sources[0], plan.reading(options), plan.seed) as first, ThreadPoolExecutor(1) as aside:
        roles = Roles.of(first, plan.label, plan.features, plan.drop)
        table = joined(first, sources[1:], roles.features, roles.label, options, plan.seed)
        if not plan.stream:
            require_memory(table.size * LEAST_MEMORY_PER_BYTE, table.origin)
        if table.size >= LARGE_FILE and plan.model == "perceptron":
            aside.submit(_load_the_loop)
        if not plan.stream:
            dataset = Dataset.read(table, roles, voice)
            aside.shutdown()
            from rosenblatt.model.training import fit

            return fit(dataset, plan, voice), dataset
        with closing(Spool[Parsed]()) as spool:
            spooled = SpooledDataset.read(table, roles, plan, spool, voice)
            aside.shutdown()
            from rosenblatt.model.stream import fit_streamed

            return fit_streamed(spooled, plan, voice), None


def _load_the_loop() -> None:
    """Numba loads machine code on first use, so train on two rows."""
    from rosenblatt.model.recipe import train_perceptron

    train_perceptron(
        np.eye(2, dtype=np.float32), np.arange(2, dtype=np.int32), None, 2, 1, 0, Voice().progress
    )
