"""Gallant's pocket: of the weights that training passes through, keep the most accurate."""

import numpy as np

from rosenblatt.engine.run import Run
from rosenblatt.engine.values import Array, Linear, winners

# Measuring a candidate costs as much as an epoch, so only those that lasted longest are measured.
MEASURING_WORK = 50_000_000
FEWEST_CANDIDATES, MOST_CANDIDATES = 4, 256


class Pocket:
    def __init__(self, run: Run, best: Linear) -> None:
        self.run = run
        self.best, self.accuracy = best, self._accuracy(best)

    def search(self, replay: Run, updated: Array) -> None:
        """Go again through steps just taken; `replay` stands at their start."""
        made_at = np.flatnonzero(updated) + 1
        lasted = np.diff(made_at, append=2 * len(updated) + 1)  # the latest weights are always tried
        affordable = MEASURING_WORK / (replay.row_work * replay.epoch_length * len(replay.state.biases))
        count = int(np.clip(affordable, FEWEST_CANDIDATES, MOST_CANDIDATES))
        candidates = np.sort(made_at[np.argsort(-lasted, kind="stable")[:count]])
        for steps in np.diff(candidates, prepend=0):
            replay.advance(int(steps))
            self.offer(replay.state.last())

    def offer(self, model: Linear) -> None:
        if (accuracy := self._accuracy(model)) >= self.accuracy:
            self.best, self.accuracy = model, accuracy

    def _accuracy(self, model: Linear) -> float:
        run = self.run
        right = run.take(winners(model.scores(run.X)) == run.labels)
        return float(
            np.count_nonzero(right) if run.row_weights is None else right @ run.take(run.row_weights)
        )
