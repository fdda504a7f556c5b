"""The words agree with the picture, on the replay page and the live page, and a phone shows them together."""

import re

import numpy as np
import pytest

import rosenblatt
from rosenblatt import SigmoidNetwork

G, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
RULES = ["step", "sign", "mistake", "adaline", "sigmoid"]


@pytest.fixture
def opened(cli, show, tmp_path):
    """Open the page that a command writes."""

    def open_page(command, address="#step=0", **settings):
        assert cli(*command.split(), "--html", tmp_path / "a.html").code == 0
        return show(tmp_path / "a.html", address, **settings)

    return open_page


@pytest.fixture(params=["gate", "play"])
def either(request, opened):
    """Open the replay page of these options, and in another run of the test, the live page."""
    return lambda options, *address, **settings: opened(f"{request.param} {options}", *address, **settings)


def numbers(text):
    return [float(found) for found in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text.replace("−", "-"))]


def in_sight(page, selector):
    box, screen = page.locator(selector).first.bounding_box(), page.viewport_size
    across = box["x"] >= 0 and box["x"] + box["width"] <= screen["width"]
    return across and box["y"] >= 0 and box["y"] + box["height"] <= screen["height"]


@pytest.mark.parametrize("rule", RULES)
def test_the_copied_table_has_the_digits_of_the_command(cli, either, rule):
    # Halves at the seventh digit, sums that cancel, long exact numbers, a long rate, and a divergence.
    for settings in (
        "0.5",
        "0.1 --init 0.1,0.2,-0.3",
        "0.0123456789 --init random",
        "0.3333333333333333",
        "3",
    ):
        options = f"and --rule {rule} --max-steps 100 --rate {settings}"
        printed = re.findall(r"^ +(?:start|\d+) .*\(.*", cli("gate", *options.split(), "--steps").out, re.M)
        page = either(options)
        page.evaluate(
            "addEventListener('copy', (e) => window.copied = e.clipboardData.getData('text/plain'))"
        )
        page.click("#copy")
        _, start, *steps, _ = page.evaluate("window.copied").split("\n")
        without_point = [np.delete(numbers(line), 2).tolist() for line in steps]
        assert [numbers(start), *without_point] == [*map(numbers, printed)], options


@pytest.mark.parametrize(
    ("rate", "words", "failed"),
    [(0.1, "Converged", False), (0.6, "Not converged", True), (0.7, "Diverged", True)],
)
def test_the_headline_and_the_curve_tell_one_story(either, rate, words, failed):
    page = either(f"and --rule adaline --rate {rate}", "#step=end", viewport={"width": 1280, "height": 720})
    assert re.match(f"{words}.*The loss went from 0.5 to", page.inner_text("#headline"))
    assert page.locator("#headline.mistake").count() == failed
    heights = numbers(page.get_attribute("#curve .arrow", "d"))[1::2]
    assert (heights[-1] < heights[0]) == failed  # up the screen is less
    assert f"η = {rate}" in page.inner_text("#curve-title")
    assert all(in_sight(page, selector) for selector in ("#headline", "#curve-title", "#curve"))


def test_under_sign_silent_is_minus_one(either):
    page = either("and --rule sign --no-fires-at-zero", "#step=1")
    for selector in ("#facts", "#arithmetic"):
        assert "stays silent (y = −1)" in page.inner_text(selector)


def test_a_mistake_after_none_wrong_is_explained(either):
    page, none_wrong, explained = either("and --rule mistake"), False, 0
    for _ in range(36):
        page.keyboard.press("ArrowRight")
        if none_wrong and page.locator("#arithmetic .mistake").count():
            assert "Learning takes it as a mistake for either class" in page.inner_text("#arithmetic")
            explained += 1
        none_wrong = "0 of 4" in page.inner_text("#wrong")
        learning_goes_on = none_wrong and page.is_enabled("#next-mistake")
        assert ("one lies on the line" in page.inner_text("#arithmetic")) == learning_goes_on
    assert explained


@pytest.mark.parametrize("rule", RULES)
def test_next_mistake_goes_to_each_point_on_the_wrong_side(cli, either, rule):
    options = f"and --rule {rule} --rate 0.1 --max-steps 16"
    steps = cli("gate", *options.split(), "--steps", "--json").json["steps"]
    page, visited = either(options), []
    while page.is_enabled("#next-mistake"):
        page.click("#next-mistake")
        assert page.locator("#arithmetic .mistake").count() == 1
        visited.append(numbers(page.inner_text("#position"))[0])
    wrong = [(s["score"] >= 0) != (s["t"] == 1) or (rule == "mistake" and s["score"] == 0) for s in steps]
    assert visited == (np.flatnonzero(wrong) + 1).tolist()


@pytest.mark.parametrize("options", ["and", "xor", "and --rule adaline --rate 0.1"])
def test_the_live_page_says_point_and_explains_an_epoch(opened, options):
    page = opened(f"play {options}", "#step=1")
    assert "One pass through the data" in page.inner_text("#facts")
    for word in (r"\b[Rr]ows?\b", "行"):
        assert re.findall(word, page.inner_text("main")) == []
        page.click("#language")


def test_a_network_says_what_sigma_and_a_restart_are_and_lists_its_hidden_outputs(show):
    networks = (SigmoidNetwork(record=True, random_state=seed).fit(G, XOR) for seed in range(20))
    history = next(network.history_ for network in networks if network.history_.result.restarts)
    page = show(history)
    assert f"(restart {history.result.restarts})" in page.inner_text("#position")
    page.keyboard.press("End")
    assert all(words in page.inner_text("#arithmetic") for words in ("σ(z) = 1 / (1 + e^−z)", "A restart"))
    listed = [numbers(line) for line in page.locator("#outputs tr").all_inner_texts()[1:]]
    first = history.result.model.first
    hidden = 1 / (1 + np.exp(-(G @ first.weights.T + first.biases)))
    np.testing.assert_allclose(listed, np.c_[G, hidden, XOR, XOR], atol=6e-4)


def test_a_circuit_lists_its_hidden_outputs(opened):
    lines = opened("gate xor --circuit", "#step=end").locator("#outputs tr").all_inner_texts()[1:]
    assert [*map(numbers, lines)] == [[a, b, a | b, a & b, a ^ b, a ^ b] for a, b in G]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_phone_shows_the_weights_of_each_step(either, lang):
    page = either("and --rule sigmoid --rate 0.1 --max-steps 40", f"#step=9&lang={lang}", **PHONE)
    page.locator("#scroller").scroll_into_view_if_needed()
    assert all(in_sight(page, f"tr.current {cell}") for cell in ("td", ".weights", ".bias"))


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("options", ["and", "and --rule adaline --rate 0.1", "xor --circuit"])
def test_a_phone_shows_picture_buttons_and_arithmetic_together(opened, options, lang):
    page = opened(f"gate {options}", f"#step=0&lang={lang}", **PHONE)
    page.locator("nav").evaluate("(nav) => nav.scrollIntoView()")
    place = page.locator("#forward").bounding_box()
    for _ in range(6):
        page.tap("#forward")
        assert page.locator("#forward").bounding_box() == place
        arithmetic = "#outputs" if "circuit" in options else "#arithmetic p:nth-last-child(1 of :not(.note))"
        assert all(in_sight(page, selector) for selector in ("#panels", arithmetic))


@pytest.mark.parametrize("options", ["and", "xor --circuit"])
def test_trying_brings_the_line_into_sight_and_a_swipe_beside_it_scrolls(opened, options):
    page = opened(f"gate {options}", **PHONE)
    page.evaluate("scrollTo(0, 300); document.getElementById('try').click()")
    picture, buttons = (page.locator(name).first.bounding_box() for name in ("#panels svg", "nav"))
    assert in_sight(page, "#panels svg")
    assert picture["y"] >= buttons["y"] + buttons["height"]
    before, screen = (page.evaluate("scrollY"), page.input_value("#b")), page.context.new_cdp_session(page)
    for step in range(9):
        finger = {"x": 300, "y": picture["y"] + 90 - 10 * step}
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.evaluate("scrollY") > before[0]
    assert page.input_value("#b") == before[1]


def test_a_long_table_is_built_in_parts_and_printed_whole(show, run_of, tmp_path):
    labels = np.arange(600) % 10
    table = {"x": labels + np.random.default_rng(0).normal(size=600), "y": [f"c{k}" for k in labels]}
    rosenblatt.train(table, html=(path := tmp_path / "a.html"))
    page = show(path, "#step=0")
    assert page.locator("*").count() < 10_000
    page.click("tr.more")
    assert page.locator("tr.current").count() == 10
    assert page.locator("tr.more").all_inner_texts() == ["↑ Earlier steps", "↓ Later steps"]
    lines = "dispatchEvent(new Event('{}')), table.querySelectorAll('tbody tr').length"
    assert page.evaluate(lines.format("beforeprint")) == 10 * len(run_of(page)["frames"])
    assert page.evaluate(lines.format("afterprint")) < 500
