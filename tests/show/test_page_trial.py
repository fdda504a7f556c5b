"""“Try it yourself”, with a real mouse and real touches."""

import numpy as np
import pytest

from rosenblatt import Circuit, Neuron

G, AND = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 0, 0, 1]
FIELDS = ("#w1", "#w2", "#b")
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def trying(show):
    def start(history=None, **settings):
        page = show(history or Neuron().fit(G, AND).history, **settings)
        page.click("#try")
        return page

    return start


def type_weights(page, *weights):
    for field, weight in zip(FIELDS, weights, strict=True):
        page.fill(field, str(weight))


def weights_on(page):
    return [float(page.input_value(field)) for field in FIELDS]


def middle(page, selector, which=0):
    box = page.locator(selector).nth(which).bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def mouse_drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()


def touch_drag(page, start, end):
    screen = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(np.linspace(start, end, 9)):
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize(("drag", "settings"), [(mouse_drag, {}), (touch_drag, PHONE)])
def test_every_drag_goes_the_whole_way(trying, drag, settings):
    page = trying(**settings)
    for turn, move in enumerate([(-30, -60), (50, 40), (30, 50), (-40, -30), (20, -40), (-30, 20)]):
        handle = middle(page, ".handle", turn % 2)
        press = handle + np.array([0, 20])  # a finger need not be exact
        drag(page, press, press + move)
        assert middle(page, ".handle", turn % 2) == pytest.approx(handle + move, abs=2)
        *w, b = weights_on(page)
        assert page.locator("#panels .cross").count() == ((G @ w + b >= 0) != AND).sum()
    assert page.evaluate("String(getSelection())") == ""


@pytest.mark.parametrize(("drag", "settings"), [(mouse_drag, {}), (touch_drag, PHONE)])
def test_the_whole_line_can_be_dragged_again_and_again(trying, drag, settings):
    page = trying(**settings)
    type_weights(page, 1, 1, -0.5)
    for move in [(25, -25), (-20, 20), (30, -10)]:
        start = (middle(page, ".handle", 0) + middle(page, ".handle", 1)) / 2
        drag(page, start, start + move)
        assert (middle(page, ".handle", 0) + middle(page, ".handle", 1)) / 2 == pytest.approx(
            start + move, abs=2
        )


@pytest.mark.parametrize("size", [(360, 740), (1280, 720), (1920, 1080)])
def test_the_fields_open_in_sight_with_the_picture(trying, size):
    page = trying(viewport=dict(zip(("width", "height"), size, strict=True)))
    for selector in (*FIELDS, ".handle"):
        assert 0 < middle(page, selector)[1] < size[1] - 15


def test_success_looks_like_success_and_the_diagram_has_the_readers_weights(trying):
    page = trying()
    type_weights(page, 0.2, 0.1, -0.3)  # a tie on paper, which fires
    assert page.inner_text("#wrong.solved") == "✓ Solved: all 4 points are right"
    assert page.locator("#diagram .weight").all_text_contents() == ["× 0.2", "× 0.1", "× −0.3"]
    page.click("#flip")
    assert page.inner_text("#wrong:not(.solved)") == "3 of 4 points wrong"


def test_the_line_outlives_keys_and_a_look_at_the_replay(trying):
    page = trying()
    type_weights(page, 1, 2, -2.5)
    page.focus("#flip")
    page.keyboard.press("ArrowRight")
    assert page.is_visible("#trial")
    page.click("#forward")
    page.click("#try")
    assert weights_on(page) == [1, 2, -2.5]


@pytest.mark.parametrize("bias", ["−1.5", "－１．５", " -1.5 ", "–1.5", "-15e-1", "-1,5"])
def test_a_pasted_minus_sign_is_kept(trying, bias):
    page = trying()
    type_weights(page, 1, 1, "")
    page.keyboard.insert_text(bias)
    assert page.inner_text("#arithmetic") == "Fires when 1·x1 + 1·x2 − 1.5 ≥ 0"


@pytest.mark.parametrize("bias", ["1,500", "x", "", "1e999"])
def test_what_is_no_number_is_pointed_out(trying, bias):
    page = trying()
    type_weights(page, 1, 1, -1.5)
    page.fill("#b", bias)
    assert page.is_visible("#trial-error")
    assert "− 1.5" in page.inner_text("#arithmetic")


@pytest.mark.parametrize(("fires", "wrong"), [(True, 1), (False, 3)])
def test_a_circuit_keeps_its_tie_rule(trying, fires, wrong):
    page = trying(Circuit("xor", fires_at_zero=fires).history)
    type_weights(page, 1, 1, -1)
    assert page.inner_text("#wrong") == f"{wrong} of 4 points wrong"


def test_a_line_that_cannot_be_seen_is_explained(trying):
    page = trying()
    type_weights(page, 1, 1, 50)
    assert "outside the picture" in page.inner_text("#picture-note")
    type_weights(page, 0, 0, 1)
    assert "no line" in page.inner_text("#picture-note")


@pytest.mark.parametrize(
    "command",
    ["gate majority", "gate xor --inputs 3", "gate xor --inputs 3 --circuit", "gate not", "train iris"],
)
def test_it_is_offered_only_where_the_axes_are_the_inputs(cli, show, tmp_path, command):
    cli(*command.split(), "--html", path := tmp_path / "a.html")
    assert show(path).is_hidden("#try")
