"""Other code in the process uses HiGHS too. Neither side harms the other."""

import highspy
import pytest

import rosenblatt
from rosenblatt.proof.problem import UndecidedError


def users_solve(threads):
    program = highspy.Highs()
    program.setOptionValue("output_flag", False)
    program.setOptionValue("threads", threads)
    program.addVar(0, 1)
    return program.run() == highspy.HighsStatus.kOk


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("user_first", [True, False])
def test_highs_works_in_either_order(user_first, threads):
    highspy.Highs.resetGlobalScheduler(True)  # as in a new process
    try:
        if user_first:
            assert users_solve(threads)
        assert rosenblatt.integer_weights("0001") == ((1, 1), 2)
        assert users_solve(threads)
    finally:
        highspy.Highs.resetGlobalScheduler(True)


@pytest.mark.parametrize("call", ["setOptionValue", "addVars", "changeColsCost", "addRows"])
def test_a_call_that_highs_refuses_is_reported(monkeypatch, call):
    monkeypatch.setattr(highspy.Highs, call, lambda *_: highspy.HighsStatus.kError)
    with pytest.raises(UndecidedError, match="HiGHS, refused"):
        rosenblatt.integer_weights("0001")
