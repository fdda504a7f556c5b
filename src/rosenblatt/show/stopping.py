"""How a run ended, in words."""

from typing import Any

from rosenblatt.base.result import FitResult
from rosenblatt.base.text import FLOAT_DIGITS, number, rounded_as_on_paper
from rosenblatt.show.words import Phrase


def why_stopped(result: FitResult[Any]) -> Phrase:
    """The reason for stopping, the effort spent, and under a textbook rule with a loss, how that changed."""
    effort = Phrase("epochCount", result.epochs)
    if result.steps:
        effort = Phrase("updatesIn", Phrase("updateCount", int(result.updates)), effort)
    if result.restarts:
        effort = Phrase("andRestarts", effort, Phrase("restartCount", result.restarts))
    if result.reason == "cycle" and result.cycle:
        first, again = result.cycle
        earlier = Phrase("afterEpoch", first) if first else Phrase("atTheStart")
        return Phrase("stoppedOnCycle", effort, again, earlier)
    loss: Phrase | str = ""
    if result.steps and len(result.losses):
        ends = (rounded_as_on_paper(result.losses[index], FLOAT_DIGITS) for index in (0, -1))
        loss = Phrase("lossChange", *(number(value, FLOAT_DIGITS) for value in ends))
    return Phrase("stoppedAfter", effort, Phrase(f"stopped_{result.reason}"), loss)
