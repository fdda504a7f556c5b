"""The quiz of the live page."""

import re

import numpy as np
import polars as pl
import pytest
from live_page import (
    AND,
    G,
    numbers_in,
)

from rosenblatt import Neuron


def answer(page, *values):
    for name, value in zip(["y", "w1", "w2", "b"], values, strict=True):
        page.fill(f"#answer-{name}", str(value))
    page.keyboard.press("Enter")
    return page.inner_text("#feedback")


def test_the_quiz_hides_what_comes_next_and_checks_answers(play):
    page = play(rate=0.1)
    page.click("#quiz-mode")
    page.keyboard.press("End")
    assert not re.search(r"0\.[23]|11", page.inner_text("main").replace("0.5", ""))
    assert "Work out the score" in answer(page, 0, 0, 0, -0.1)
    assert "y is right" in answer(page, 1, "", 0, -0.1001)
    assert [field.get_attribute("id") for field in page.locator("[aria-invalid=true]").all()] == [
        "answer-w1",
        "answer-b",
    ]
    for step in Neuron(rate=0.1).fit(G, AND).history:
        assert (
            answer(page, *step.y, *step.after.weights[0], *step.after.biases)
            == f"Step {step.number} is right."
        )
        assert page.locator("#table tbody tr:visible").count() == step.number + 1
    assert page.inner_text("#quiz-title") == "That was the last step. You got 23 of 24 right first time."
    page.click("#restart")
    assert "Step 1 of 24" in page.inner_text("#quiz-title")


def work_on_paper(page, rule):
    """The answers of a student who rounds every number to the decimals that the page asks for."""
    given = page.locator("#given p").all_text_contents()
    (x1, x2, t, rate), (w1, w2, b), (decimals,) = (numbers_in(given[i].rstrip(".")) for i in (0, 1, -1))

    def rounded(value):
        return round(value, int(decimals))

    score = rounded(w1 * x1) + rounded(w2 * x2) + b
    y = rounded(score if rule == "adaline" else 1 / (1 + np.exp(-score)))
    size = rounded(rate * (t - y))
    return (
        decimals,
        [w1, w2, b],
        [y, *(rounded(w + rounded(size * x)) for w, x in [(w1, x1), (w2, x2), (b, 1)])],
    )


@pytest.mark.parametrize(
    ("rule", "rate", "three_will_do"),
    [("sigmoid", 1, True), ("adaline", 0.03, True), ("sigmoid", 0.0001, False)],
)
def test_rounded_work_is_right_and_unchanged_weights_are_not(play, rule, rate, three_will_do):
    table = pl.DataFrame({"a": [4.7, -3.1, 5.9], "b": [1.4, 6.3, -2.2], "y": [0, 1, 1]})
    page = play(table, rule=rule, rate=rate, init=[0.1234, -0.0567, 0.2])
    page.click("#quiz-mode")
    for number in range(1, 7):
        decimals, before, answers = work_on_paper(page, rule)
        assert number > 1 or (decimals == 3) == three_will_do
        assert "y is right" in answer(page, answers[0], *before)
        assert answer(page, *answers) == f"Step {number} is right."


def test_a_long_exact_answer_may_be_rounded(play):
    page = play(rate=0.03125)
    page.click("#quiz-mode")
    assert answer(page, 1, 0, 0, -0.031) == "Step 1 is right."


def test_progress_survives_a_reload_and_a_look_at_the_steps(play):
    page = play(rate=0.1)
    page.click("#quiz-mode")
    answer(page, 1, 0, 0, -0.1)
    page.click("#reveal")
    answer(page, 1, 0, 0, -0.1)
    page.wait_for_url("**&marks=rsx")
    page.reload()
    page.click("#quiz-mode")
    page.click("#quiz-mode")
    assert "Step 3 of 24" in page.inner_text("#quiz-title")
    answer(page, 0, 0, 0, -0.1)
    assert page.inner_text("#tally") == "Right first time: 1. Corrected: 1. Shown: 1."
    assert page.evaluate("document.getElementById('progress-bar').position") == 3 / 24
