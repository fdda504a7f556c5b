"""Ways to use the live page in a browser, and to read it."""

import re

import pytest

from rosenblatt import Neuron

G, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
LIVE = "modules['live/lesson.js'].live"


def pixel(page, x1, x2):
    script = """(position) => {
        const { board, onScreen } = modules["live/board.js"];
        return new DOMPoint(...onScreen(position)).matrixTransform(board().getScreenCTM()).toJSON();
    }"""
    point = page.evaluate(script, [x1, x2])
    return point["x"], point["y"]


def by_mouse(page, start, end=None):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    if end:
        page.mouse.move(*pixel(page, *end), steps=6)
    page.mouse.up()


def by_touch(page, start, end=None):
    session = page.context.new_cdp_session(page)
    (x, y), (u, v) = pixel(page, *start), pixel(page, *(end or start))
    for i in range(7 if end else 1):
        touch = {"x": x + (u - x) * i / 6, "y": y + (v - y) * i / 6}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": [touch]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"() => {LIVE}.drag === null")


PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
POINTERS = pytest.mark.parametrize(("point", "screen"), [(by_mouse, None), (by_touch, PHONE)])


def lesson_of(page):
    return page.evaluate(f"{LIVE}.lesson")


def encoded_lesson(page, changes="{}"):
    return page.evaluate(f"modules['live/lesson.js'].encodeLesson({{...{LIVE}.lesson, ...{changes}}})")


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?[\d.]+(?:e-?\d+)?", text.replace("−", "-"))]


def assert_shows_pythons_result(page, **settings):
    points = lesson_of(page)["points"]
    neuron = Neuron(max_steps=20_000, **settings).fit([p[:2] for p in points], [p[2] for p in points])
    shown = numbers_in(page.locator("#table tbody tr").last.inner_text())
    assert shown == pytest.approx([*neuron.weights, neuron.bias], rel=0 if neuron.exact else 1e-4, abs=0)


def choose(page, item):
    """Click an item of one of the menus."""
    page.click(f".menu:has({item}) summary")
    page.click(item)


def open_settings(page):
    page.click("#settings summary")


def is_on_screen(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"]


def paste(page, text):
    choose(page, "#open-paste")
    page.fill("#pasted", text)
    page.click("#use-pasted")
