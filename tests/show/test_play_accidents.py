"""On the live page, nothing is lost by accident."""

import pytest
from live_page import AND, PHONE, G, by_mouse, by_touch, choose, lesson_of, open_settings

from rosenblatt import Neuron


def retype(page, field, text):
    page.click(field, click_count=3)
    page.keyboard.type(text)
    page.keyboard.press("Tab")


def test_a_refused_number_restores_the_earlier_one(play):
    page = play(rate=0.1)
    open_settings(page)
    before = lesson_of(page)
    for field, text, message in [
        ("#max-steps", "1,000", "“1,000” was not used for “Step limit”, which is still 20000."),
        ("#max-steps", "2000000", "from 1 to 100000"),
        ("#rate", "-1", "above 0"),
        ("#start-b", "12x", "which is still 0."),
    ]:
        shown = page.input_value(field)
        retype(page, field, text)
        assert message in page.inner_text("#message")
        assert (lesson_of(page), page.input_value(field)) == (before, shown)
        assert page.is_disabled("#undo")
    retype(page, "#max-steps", "1000")
    assert lesson_of(page)["maxSteps"] == 1000
    page.click("#undo")  # a whole number is one change
    assert lesson_of(page) == before
    by_mouse(page, (1, 1))
    retype(page, "#point-x1", "15,000")
    assert lesson_of(page) == before


def test_arrow_keys_choose_no_example(play):
    page = play("nand")
    before = lesson_of(page)
    page.focus("#examples summary")
    for key in ["ArrowDown", "Enter", "ArrowDown", "Tab", "Tab", "ArrowDown", "Escape"]:
        page.keyboard.press(key)
    assert lesson_of(page) == before
    assert not page.is_visible("#open-paste")
    for key in ["Enter", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("#title") == "AND"
    page.click("#undo")
    assert lesson_of(page) == before


def test_a_line_comes_back_from_a_corner(play):
    page = play()
    page.click("#tool-line")
    by_mouse(page, (0, 1), (1, 0))
    by_mouse(page, (0.5, 0.5), (1.7, 1.7))
    w1, w2, b = lesson_of(page)["start"]
    assert (w1, w2) == (1, 1)
    assert 2 < -b < 2.7
    by_mouse(page, (-b / 2, -b / 2), (0.5, 0.5))
    w1, w2, b = lesson_of(page)["start"]
    assert w1 == w2 > 0  # it still fires on the same side
    assert b / w1 == pytest.approx(-1, abs=0.11)


def test_the_line_of_a_replay_stays_within_reach(show):
    page = show(Neuron().fit(G, AND).history)
    page.click("#try")
    picture, line = (page.locator(part).bounding_box() for part in ("#panels svg", "#panels .line"))
    page.mouse.move(line["x"] + line["width"] / 2, line["y"] + line["height"] / 2)
    page.mouse.down()
    page.mouse.move(picture["x"] + picture["width"], picture["y"], steps=20)
    page.mouse.up()
    first, second = (handle.bounding_box() for handle in page.locator(".handle").all())
    assert second["x"] - first["x"] > first["width"]
    assert first["x"] > picture["x"] + picture["width"] / 2


def test_a_swipe_scrolls_and_changes_no_point(play):
    page = play(screen=PHONE)
    for example, start in [("and", (0.5, -0.3)), ("moons", None)]:
        choose(page, f"[data-example={example}]")
        before = lesson_of(page)
        x1, x2 = start or before["points"][0][:2]  # in a crowd, a swipe starts on a point
        by_touch(page, (x1, x2), (x1, x2 + 1))
        page.wait_for_function("() => scrollY > 0")
        assert lesson_of(page) == before


def test_copying_selects_its_text_as_older_safari_needs(play):
    page = play()
    page.evaluate("""() => addEventListener("copy", ({ target, clipboardData }) => {
        const selected = target.value.slice(target.selectionStart, target.selectionEnd);
        window.copied = [selected, clipboardData.getData("text/plain")];
    })""")
    page.click("#copy")
    selected, copied = page.evaluate("copied")
    assert selected == copied
    assert copied.startswith("step\t")
    assert page.evaluate("document.activeElement.id") == "copy"
    choose(page, "#copy-link")
    selected, copied = page.evaluate("copied")
    assert selected == copied == page.url
