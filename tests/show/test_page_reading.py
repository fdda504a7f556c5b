"""What the page draws can be read: every rule, circuits, large numbers, wide tables and every theme."""

import re
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import rosenblatt
from rosenblatt import Circuit, Neuron, Perceptron

G, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.mark.parametrize(
    ("rule", "rate", "step", "expected"),
    [
        ("sign", 0.1, 1, ["y = 1, t = −1", "Δb = η(t − y) = 0.1×(−1 − 1) = −0.2"]),
        ("mistake", 1, 1, ["t·score = (−1)×0 = 0 ≤ 0", "Δw = ηtx = 1×(−1)×(0, 0)", "Δb = ηt = 1×(−1) = −1"]),
        ("adaline", 0.1, 2, ["y = score = −0.1, t = −1", "0.1×(−1 − (−0.1)) = −0.09"]),
        ("sigmoid", 1, 2, ["y = 1 / (1 + e^−(−0.5)) = 0.377541, t = 0"]),
    ],
)
def test_each_rule_shows_its_own_arithmetic(show, rule, rate, step, expected):
    page = show(Neuron(rule=rule, rate=rate).fit(G, AND).history, f"#step={step}")
    working = " ".join(page.inner_text("#arithmetic").split())
    assert [text for text in expected if text not in working] == []
    assert ("0 (t = −1)" in page.inner_text("#legend")) == (rule != "sigmoid")
    assert ("ηtx" in page.inner_text("#facts")) == (rule == "mistake")
    assert ("loss" in page.inner_text("#curve-title")) == (rule in ("adaline", "sigmoid"))


def test_a_circuit_explains_its_neurons(show):
    page = show(Circuit("xor").history, "#step=end")
    assert "h2 is taught to detect: at least 2 of x1, x2" in page.inner_text("#arithmetic")
    assert texts(page, ".guide-name") == ["h1", "h2"]
    assert texts(page, "#curve .part") == ["h1", "h2", "y"]
    assert texts(page, ".count") == ["2 points"]
    page.keyboard.press("Home")  # every row starts at one place in the hidden space
    assert (
        len({mark.get_attribute("transform") for mark in page.locator("#panels svg + svg .point").all()}) == 2
    )


@pytest.mark.parametrize("function", ["xor", "a ^ b ^ c", "a & b | c & d"])
def test_a_japanese_circuit_page_has_no_english(show, function):
    page = show(Circuit(function).history, "#lang=ja")
    for key in ("ArrowRight", "End"):
        page.keyboard.press(key)
        assert re.findall("[a-z]{3,}", " ".join(texts(page, "main :not(:has(*))"))) == []


def test_the_hidden_space_ends_filling_its_picture(show, run_of):
    page = show(rosenblatt.train("circles", model="network", steps=True).history)
    run = run_of(page)
    hidden = run["panels"][1]
    places = hidden["arrangements"][hidden["views"][-1]["points"]]
    assert (np.ptp(np.reshape(places, (-1, 2)), axis=0) > 0.8 * run["resolution"]).all()


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize(
    ("start", "span"), [(0, 9e6), (-5e9, 1e9), (1.7e12, 40), (0, 3e-7), (35.6812, 0.001)]
)
def test_ticks_are_whole_and_clear_of_each_other(show, width, start, span):
    history = Neuron(max_steps=4).fit(start + span * np.array(G), AND).history
    page = show(history, viewport={"width": width, "height": 900})
    values = [float(text.replace(",", "").replace("−", "-")) for text in texts(page, "#panels .tick")]
    assert len(set(values)) >= 2
    assert all(start - span < value < start + 2 * span for value in values)
    picture, *labels = page.evaluate(
        "[...panels.querySelectorAll('svg, text')].map((one) => one.getBoundingClientRect())"
    )
    labels = [label for label in labels if label["width"]]
    assert all(picture["left"] <= label["left"] and label["right"] <= picture["right"] for label in labels)
    for a, b in combinations(labels, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )


def test_a_line_outside_the_picture_is_mentioned(show):
    page = show(Neuron(init=[1, 1, 50]).fit(G, AND).history)
    assert page.inner_text("#picture-note") == "The line lies outside the picture."


@pytest.fixture(scope="module")
def six_classes():
    labels = np.arange(60) % 6
    X = 4 * np.eye(6)[labels] + np.random.default_rng(0).normal(size=(60, 6))
    return Perceptron(record=True, multiclass="joint").fit(X, labels).history_


def test_every_class_has_its_button(show, six_classes):
    page = show(six_classes)
    for key in ("Home", "ArrowRight", "End"):
        page.keyboard.press(key)
        assert [text[0] for text in texts(page, "#neurons button")] == list("012345")


def test_a_wide_table_fits_a_laptop_and_scrolls_by_keys_on_a_phone(show, six_classes):
    page = show(six_classes)
    assert page.evaluate("scroller.scrollWidth - scroller.clientWidth") == 0
    page.set_viewport_size({"width": 360, "height": 740})
    page.focus("#scroller")
    page.keyboard.press("ArrowRight")
    for _ in range(50):
        if page.evaluate("scroller.scrollLeft"):
            break
        page.wait_for_timeout(100)
    assert page.evaluate("scroller.scrollLeft") > 0
    assert page.inner_text("#position") == "Start"


def test_copy_gives_a_number_a_cell(show):
    history = Neuron(rate=0.1).fit(G, AND).history
    page = show(history)
    page.evaluate(
        "addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))"
    )
    page.click("#copy")
    header, start, *steps, result = (line.split("\t") for line in page.evaluate("window.copied").split("\n"))
    assert header[3:5] + header[-3:] == ["x(x1)", "x(x2)", "w(x1)", "w(x2)", "b"]
    assert len(start) == len(result) == len(header)
    for cells, step in zip(steps, history, strict=True):
        expected = [step.number, step.epoch, step.row + 1, *step.x, *step.t, *step.scores, *step.y]
        expected += [*step.change.weights[0], *step.change.biases, *step.after.weights[0], *step.after.biases]
        assert [float(cell) for cell in cells] == expected


@pytest.mark.parametrize("forced", ["none", "active"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_every_theme(show, scheme, forced):
    page = show(Neuron().fit(G, AND).history, "#step=4", color_scheme=scheme, forced_colors=forced)
    for selector in ("#panels .tick", "#diagram .weight", "#curve .tick", "#play", "tr.current td"):
        shades = np.array(Image.open(BytesIO(page.locator(selector).first.screenshot())).convert("L"))
        assert np.ptp(shades) > 110, selector
    assert (np.median(Image.open(BytesIO(page.screenshot())).convert("L")) < 60) == (scheme == "dark")
