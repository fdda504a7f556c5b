"""What the live page shows first, on a phone and on a projector."""

import re

import pytest
from live_page import PHONE, PROJECTOR, by_mouse, choose, is_on_screen, lesson_of, open_settings, paste

SCREENS = pytest.mark.parametrize("screen", [PHONE, PROJECTOR], ids=["phone", "projector"])


@SCREENS
@pytest.mark.parametrize("lang", ["en", "ja"])
def test_it_opens_on_an_invitation_and_the_steps_share_a_screen(play, screen, lang):
    page = play(screen=screen, lang=lang, rate=0.1)
    assert page.input_value("#scrub") == "0"
    for part in ("#invitation", "#panels", "#play", "#clear", "#sharing", "#settings summary"):
        assert is_on_screen(page, part), part
    assert page.locator("input[type=text]:visible, #rule:visible, #copy-link:visible").count() == 0

    def places():
        return [page.locator(part).bounding_box() for part in ("#panels", "#forward", "#play")]

    at_first = places()
    for _ in range(24):
        page.click("#forward")
        assert places() == at_first
        assert is_on_screen(page, "#arithmetic")
    by_mouse(page, (-0.2, -0.2))  # the point is chosen, and no line exists any more
    assert places() == at_first
    page.click("#clear")
    assert (lesson_of(page)["points"], places()[0]) == ([], at_first[0])


@SCREENS
def test_the_loss_curve_is_on_screen_with_the_rate(play, screen):
    page = play(screen=screen)
    open_settings(page)
    for rule in ("adaline", "sigmoid"):
        page.select_option("#rule", rule)
        if screen is PHONE:
            page.evaluate("document.getElementById('settings').scrollIntoView()")
        assert is_on_screen(page, "#rate")
        assert is_on_screen(page, "#curve")
    page.click("#settings summary")
    page.fill("#scrub", "4")
    page.evaluate("scrollTo(0, 0)")
    assert is_on_screen(page, "#arithmetic p:not(.note) >> nth=-1")


def test_the_settings_are_explained(play):
    page = play()
    open_settings(page)
    for field, words in [
        ("order", "an epoch"),
        ("seed", "same random order"),
        ("tie", "exactly on the line"),
    ]:
        assert words in page.inner_text("#" + page.get_attribute(f"#{field}", "aria-describedby"))


def test_numbers_keep_off_the_points(play):
    page = play()
    script = """() => {
        const boxes = (kind) =>
            [...document.querySelectorAll(kind)].map((el) => el.getBoundingClientRect());
        const covers = (box, { x, y, width, height }) =>
            Math.abs(box.x + box.width / 2 - x - width / 2) < (box.width + width) / 2 - 1 &&
            Math.abs(box.y + box.height / 2 - y - height / 2) < (box.height + height) / 2 - 3;
        const points = boxes("#panels .point");
        return boxes("#panels .row-number").map((label) => points.some((point) => covers(label, point)));
    }"""
    paste(page, "0 0 0\n0.7 0.7 0\n1.4 1.4 0\n1 0 0\n5 5 1\n5.7 5.6 1")
    assert page.evaluate(script) == [False] * 6
    for example in ("moons", "circles"):
        choose(page, f"[data-example={example}]")
        assert set(page.evaluate(script)) == {False}


@pytest.mark.parametrize(("lang", "word"), [("en", r"\b[Rr]ows?\b"), ("ja", "行")])
def test_it_speaks_of_points_and_never_of_rows(play, lang, word):
    page = play(lang=lang, rate=0.1, max_steps=40)
    open_settings(page)
    page.click("#keep")
    for example, rule in [("and", "step"), ("xor", "sigmoid"), ("or", "adaline")]:
        choose(page, f"[data-example={example}]")
        page.select_option("#rule", rule)
        for key in ("End", "Home", "ArrowRight"):
            page.press("#settings summary", key)
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert not re.findall(f".{{0,20}}{word}", page.inner_text("main") + page.text_content("#sheet"))
