"""The words under and beside the pictures."""

from rosenblatt.engine.course import Course, Scorer
from rosenblatt.engine.linear import Outcome
from rosenblatt.text import count

AXES = {
    "distance": "signed distance from the boundary",
    "turning distance": "along the final weights (the view turns with them)",
    "spread": "widest spread along the boundary",
    "difference 1": "plane of the weight differences, axis 1",
    "score": "score",
    "input spread": "widest spread of the inputs",
    "score difference 1": "plane of the score differences, axis 1",
    "difference 2": "axis 2",
}
STOPPED = {
    "separated": "every row is right",
    "cycle": "the weights go round in a cycle",
    "no_progress": "the mistakes stopped falling",
    "max_iter": "the limit was reached",
}
KEPT = {"last": "", "average": "averaged weights, ", "pocket": "pocket weights, "}


def why_stopped(outcome: Outcome | Course[Scorer]) -> str:
    """A sentence on how a run ended."""
    if isinstance(outcome, Course):
        restarts = f" and {count(outcome.restarts, 'restart')}" if outcome.restarts else ""
        return f"Stopped after {count(len(outcome.mistakes), 'epoch')}{restarts}: {STOPPED[outcome.reason]}."
    effort = f"{count(int(outcome.updates.sum()), 'update')} in {count(len(outcome.updates), 'epoch')}"
    if outcome.reason == "cycle" and outcome.cycle:
        first, again = outcome.cycle
        earlier = f"after epoch {first:,}" if first else "at the start"
        return f"Stopped on a cycle after {effort}: the weights after epoch {again:,} are those {earlier}."
    return f"Stopped after {effort}: {STOPPED[outcome.reason]}."
