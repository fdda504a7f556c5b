"""Gallant's pocket: of the weights that training passes through, keep the most accurate."""

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear, winners
from rosenblatt.engine.run import Run

# Scoring a candidate costs as much as an epoch, so only those that survived longest are scored.
SCORING_WORK = 50_000_000  # multiply-adds
MIN_CANDIDATES, MAX_CANDIDATES = 4, 256


class Pocket:
    """The most accurate weights so far. It finds candidates by replaying the run's steps."""

    def __init__(self, run: Run, best: Linear) -> None:
        self.run, self.sample_weights = run, _sample_weights(run)
        self.behind = run.fork()  # the run as it was at the last `catch_up`
        self.best, self.accuracy = best, self._accuracy(best)

    def catch_up(self) -> None:
        """Try the weights of the steps that the run has taken since the last call."""
        replay = self.behind.fork()
        updated = self.behind.take_steps(self.run.steps - replay.steps).updates
        made_at = np.flatnonzero(updated) + 1
        # The latest weights get a longer life than any others could have, so they are always tried.
        lifetimes = np.diff(made_at, append=2 * len(updated) + 1)
        affordable = SCORING_WORK / (replay.row_work * replay.epoch_length * len(replay.state.biases))
        count = int(np.clip(affordable, MIN_CANDIDATES, MAX_CANDIDATES))
        candidates = np.sort(made_at[np.argsort(-lifetimes, kind="stable")[:count]])
        for steps in np.diff(candidates, prepend=0):
            replay.take_steps(int(steps))
            self._offer(replay.state.last())
        self._offer(self.run.state.last())

    def _offer(self, model: Linear) -> None:
        if (accuracy := self._accuracy(model)) >= self.accuracy:
            self.best, self.accuracy = model, accuracy

    def _accuracy(self, model: Linear) -> float:
        run = self.run
        right = run.take(winners(model.scores(run.X)) == run.labels)
        return float(np.count_nonzero(right) if self.sample_weights is None else right @ self.sample_weights)


def _sample_weights(run: Run) -> Array | None:
    """Each training row's weight in the accuracy: its own weight times its class's."""
    weights = run.row_weights
    if run.class_weights is not None:
        by_class = run.class_weights[0] if len(run.class_weights) == 1 else run.class_weights[:, 1]
        weights = by_class[run.labels] * (1 if weights is None else weights)
    return None if weights is None else run.take(weights)
