"""The live page, driven in a real Chromium."""

import re

import numpy as np
import polars as pl
import pytest
from live_page import (
    AND,
    POINTERS,
    G,
    assert_shows_pythons_result,
    by_mouse,
    choose,
    encoded_lesson,
    lesson_of,
    numbers_in,
    open_settings,
    paste,
)

from rosenblatt import Neuron

# XOR under the sign rule, with a kept run, at its first step.
OLD_LINK = (
    "#lesson=eyJib3giOlstMC41LDEuNSwtMC41LDEuNV0sInF1aXoiOmZhbHNlLCJrZXB0Ijp7ImJveCI6Wy0wLjUsMS41LC0wLjUs"
    "MS41XSwicXVpeiI6ZmFsc2UsImtlcHQiOm51bGwsInRpdGxlIjoiWE9SIiwiaW5wdXRzIjpbIngxIiwieDIiXSwiY2xhc3NlcyI6"
    "WyIwIiwiMSJdLCJwb2ludHMiOltbMCwwLDBdLFswLDEsMV0sWzEsMCwxXSxbMSwxLDBdXSwicnVsZSI6InN0ZXAiLCJyYXRlIjox"
    "LCJzdGFydCI6WzAsMCwwXSwib3JkZXIiOiJjeWNsZSIsInNlZWQiOjAsImZpcmVzQXRaZXJvIjp0cnVlLCJtYXhTdGVwcyI6MjAw"
    "MDB9LCJ0aXRsZSI6IlhPUiIsImlucHV0cyI6WyJ4MSIsIngyIl0sImNsYXNzZXMiOlsiMCIsIjEiXSwicG9pbnRzIjpbWzAsMCww"
    "XSxbMCwxLDFdLFsxLDAsMV0sWzEsMSwwXV0sInJ1bGUiOiJzaWduIiwicmF0ZSI6MSwic3RhcnQiOlswLDAsMF0sIm9yZGVyIjoi"
    "Y3ljbGUiLCJzZWVkIjowLCJmaXJlc0F0WmVybyI6dHJ1ZSwibWF4U3RlcHMiOjIwMDAwfQ.12d93k6&step=1&lang=en"
)


@POINTERS
def test_points_are_added_dragged_relabelled_and_deleted(play, point, screen):
    page = play(screen=screen)
    point(page, (0.5, 1.3))
    here = (0.5, 1.3)
    for there in [(1.3, 0.5), (-0.3, 0.4), (0.4, 0.2), (1.2, 1.4), (0.2, 0.3)]:
        point(page, here, there)
        assert lesson_of(page)["points"][4:] == [[*there, 1]]
        assert_shows_pythons_result(page)
        here = there
    assert page.evaluate("[String(getSelection()), scrollY]") == ["", 0]
    assert "No line can" in page.inner_text("#verdict")
    page.click("#relabel")
    assert page.inner_text("#verdict") == "A line can separate these points."
    point(page, (0, 0))
    page.click("#delete")
    assert lesson_of(page)["points"] == [[0, 1, 0], [1, 0, 0], [1, 1, 1], [0.2, 0.3, 0]]
    for _ in range(3):  # a whole drag is one change
        page.click("#undo")
    assert lesson_of(page)["points"][4] == [1.2, 1.4, 1]


@POINTERS
def test_it_learns_from_the_students_line(play, point, screen):
    page = play(screen=screen, rate=0.1)
    page.click("#tool-line")
    point(page, (0, 0.5), (0.5, 0))
    assert lesson_of(page)["start"] == [0.5, 0.5, -0.25]
    assert "gets 2 of 4 wrong" in page.inner_text("#line-score")
    assert_shows_pythons_result(page, rate=0.1, init=[0.5, 0.5, -0.25])
    point(page, (0, 0.5), (0.2, 1.3))
    point(page, (0.5, 0), (1.3, 0.2))
    assert lesson_of(page)["start"] == [1.1, 1.1, -1.65]
    point(page, (0.75, 0.75), (0.85, 0.85))  # the whole line
    assert lesson_of(page)["start"] == [1.1, 1.1, -1.87]
    assert "gets 0 of 4 wrong" in page.inner_text("#line-score")
    page.click("#flip")
    assert "gets 4 of 4 wrong" in page.inner_text("#line-score")


def test_the_keyboard_does_all_that_a_pointer_does(play):
    page = play()
    page.focus("#panels svg")
    for key in ["ArrowRight", "Enter", "ArrowUp", "Shift+ArrowLeft", "c"]:
        page.keyboard.press(key)
    assert lesson_of(page)["points"][4] == [0.1, 0.6, 0]
    for key in ["n", "Delete"]:
        page.keyboard.press(key)
    assert lesson_of(page)["points"][0] == [0, 1, 0]
    page.keyboard.press("Control+z")
    assert lesson_of(page)["points"][0] == [0, 0, 0]


@pytest.mark.parametrize("rule", ["step", "sign", "mistake", "adaline", "sigmoid"])
def test_the_settings_give_pythons_steps(play, rule):
    page = play()
    open_settings(page)
    page.select_option("#tie", "false")
    page.select_option("#rule", rule)
    page.select_option("#order", "shuffle")
    for field, text in {"#rate": "０．１", "#seed": "7", "#start-b": "−1.5"}.items():
        page.fill(field, text)
    settings = {
        "rule": rule,
        "rate": 0.1,
        "init": [0, 0, -1.5],
        "order": "shuffle",
        "seed": 7,
        "fires_at_zero": False,
    }
    assert_shows_pythons_result(page, **settings)
    page.click("#first")
    for step in Neuron(max_steps=6, **settings).fit(G, AND).history:
        page.click("#forward")
        expected = [step.number, step.epoch, step.row + 1, *step.x, *step.t, *step.scores, *step.y]
        expected += [*step.change.weights[0], *step.change.biases, *step.after.weights[0], *step.after.biases]
        assert numbers_in(page.inner_text("tr.current")) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("fires", [True, False])
def test_the_equation_at_a_long_rate_is_right_on_every_row(play, fires):
    page = play(rate=1 / 3, fires_at_zero=fires)
    page.click("#last")
    assert page.inner_text("#wrong") == "0 of 4 points wrong"
    w1, w2, b = numbers_in(page.locator("#table tbody tr").last.inner_text())
    assert Neuron.with_weights([w1, w2], bias=b, fires_at_zero=fires).predict(G).tolist() == AND


@pytest.mark.parametrize(
    ("table", "words", "ringed"),
    [
        ("0 0 0\n0 1 1\n1 0 1\n1 1 0", "point 1 to point 4 crosses the other class's, from point 2 to", 4),
        ("0 0 0\n5 5 1\n5 5 0", "points 3 and 2 are in the same place", 2),
        ("0.1 1 0\n0.2 2 1\n0.3 3 0", "point 2 lies between points 1 and 3", 3),
        ("0 0 1\n4 0 1\n0 4 1\n1 1 0", "point 4 lies in the triangle of points 1, 2 and 3", 4),
        ("1 1 1", "only one class", 0),
    ],
)
def test_the_points_that_prove_it_are_marked(play, table, words, ringed):
    page = play()
    paste(page, table)
    assert words in page.inner_text("#verdict")
    assert page.locator("#panels .proving").count() == ringed
    assert page.locator("#legend .proving").count() == bool(ringed)


def test_tables_are_read_as_people_paste_them(play):
    page = play()
    for text, classes in [
        ("a\tb\tkind\r\n−1.5\t２\tyes\t\r\n\r\n0.5\t1,234.5\tno\r\n", ["no", "yes"]),
        ("－１．５，２，＋１\n０．５，１２３４．５，－１", ["-1", "1"]),
        ("-1,5;2;10\n0,5;1234,5;9", ["9", "10"]),
        ('"a","b","c"\n-1.5, 2,"y, z"\n.5,"1,234.5",x', ["x", "y, z"]),
        ("  -1.5   2  1.0\n5e-1\u30001234.5 0", ["0", "1"]),
    ]:
        paste(page, text)
        assert (lesson_of(page)["points"], lesson_of(page)["classes"]) == (
            [[-1.5, 2, 1], [0.5, 1234.5, 0]],
            classes,
        )
    before = lesson_of(page)
    for text, problem in [
        ("1\t2\t0\n3\t4", "Line 2 needs three cells"),
        ("1\t2\t0\n1,500\t4\t1", "Line 2: “1,500”"),
        ("1\t\t0\n3\t4\t1", "Line 1: “”"),
        ("1\t10²\t0", "Line 1: “10²”"),
        ("1 2 a\n3 4 b\n5 6 c", "has 3: a, b, c"),
        ("", "no lines"),
        ("1 2 0\n" * 1001, "up to 1,000 points"),
    ]:
        paste(page, text)
        assert problem in page.inner_text("#paste-problem")
        page.click("#cancel-paste")
        assert lesson_of(page) == before


def test_the_address_holds_the_whole_lesson(play):
    page = play()
    paste(page, "身長\t体重\t組\n1.5\t50\t赤\n1.8\t70\t白")
    open_settings(page)
    page.click("#keep")
    page.select_option("#rule", "sign")
    page.click("#first")
    page.click("#forward")
    page.click("#language")
    page.wait_for_url("**&step=1&lang=ja")
    other = play(address="#" + page.url.split("#")[1])
    assert lesson_of(other) == lesson_of(page)
    for part in ("#compared", "#arithmetic", "#table"):
        assert other.inner_text(part) == page.inner_text(part)


def test_a_damaged_address_gets_a_message(play):
    page = play("or")
    file, good = page.url.split("#")[0], encoded_lesson(page)
    unfit = ["{rate: 0}", "{points: [[1, 2]]}", "{rule: 'constructor'}", "{box: [0, 0, 0, 0]}", "{kept: 1}"]
    damaged = [good[:-9], good[:40] + good[41:], good.replace("y", "z", 1), "", "%"]
    damaged += [encoded_lesson(page, changes) for changes in unfit]
    for address in [*(f"lesson={text}" for text in damaged), "less"]:
        page.goto("about:blank")
        page.goto(f"{file}#{address}")
        assert "damaged" in page.inner_text("#message")
        assert page.inner_text("#title") == "OR"


def test_a_saved_page_opens_on_its_lesson(play, show, tmp_path):
    page = play()
    paste(page, "</script>\t<!--\tc\n1\t2\t0\n3\t4\t1")
    page.click("#quiz-mode")
    with page.expect_download() as download:
        choose(page, "#save")
    download.value.save_as(tmp_path / "saved.html")
    assert lesson_of(show(tmp_path / "saved.html")) == lesson_of(page)


def test_a_kept_run_stands_beside_the_next(play):
    page = play(rate=0.1)
    open_settings(page)
    page.click("#keep")
    page.select_option("#tie", "false")
    assert "Updates\t10\t11" in page.inner_text("#compared")
    assert page.locator("#panels .kept-line").count() == 1
    page.click("#swap")
    assert "Updates\t11\t10" in page.inner_text("#compared")
    assert "different points" not in page.inner_text("main")
    by_mouse(page, (0, 0), (0.2, 0.1))
    for part in ("#compared", "#legend"):
        assert "Kept run, on different points" in page.inner_text(part)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_printing_gives_a_blank_worksheet_or_its_key(play, lang):
    page = play(rate=0.1, lang=lang)
    page.evaluate("() => { window.print = () => {}; }")
    for button, last_line in [
        ("#print-sheet", [24, 4, 1, 1, 1]),
        ("#print-key", [24, 4, 1, 1, 1, 0, 1, 0, 0, 0, 0.2, 0.1, -0.3]),
    ]:
        page.emulate_media(media="screen")
        choose(page, button)
        page.emulate_media(media="print")
        assert numbers_in(page.locator("#sheet tr").last.inner_text()) == last_line
        assert page.locator("#sheet .line").count() == (button == "#print-key")
        assert not page.is_visible("main")
        assert (
            len(
                re.findall(
                    rb"/Type /Page\b", page.pdf(format="Letter", margin={"top": "1cm", "bottom": "1cm"})
                )
            )
            == 1
        )


def test_names_stay_text(play):
    name = "<img src=x onerror=alert(1)>"
    page = play(pl.DataFrame({name: [0.5, 1.5, 3.5], "</script>$data": [1.5, 0.5, 2], "y": [name, "b", "b"]}))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert name in page.text_content("#sheet")
    assert lesson_of(page)["inputs"] == [name, "</script>$data"]
    assert name in page.inner_text("#legend")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_every_example_and_mode_fits_every_width(play, lang):
    page = play(lang=lang)
    open_settings(page)
    page.click("#keep")
    for width in (360, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        for example in ("moons", None, "xor"):
            if example:
                choose(page, f"[data-example={example}]")
            else:
                page.click("#clear")
            for _ in range(2):
                page.click("#quiz-mode")
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert not re.search("undefined|NaN|null", page.inner_text("body"))


def test_a_link_from_version_0_2_opens(play):
    page = play("or", address=OLD_LINK)
    assert (page.inner_text("#title"), page.inner_text("#message")) == ("XOR", "")
    assert "Rule\tSign\tStep" in page.inner_text("#compared")
    assert page.inner_text("#position").startswith("Step 1 of")
    page.click("#swap")
    assert (lesson_of(page)["rule"], lesson_of(page)["rows"]) == ("step", None)


def test_a_numpy_rate_keeps_its_decimals(play):
    assert lesson_of(play(rate=np.float32(0.1)))["rate"] == 0.1


def test_points_from_a_file_keep_the_numbers_of_their_lines(play, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,y\n0,0,p\n5,5,other\n0,1,q\n\n1,0,q\n1,1,p\n")
    page = play(path, classes=["p", "q"])
    labels = page.locator("#panels .row-number")
    assert labels.all_text_contents() == ["2", "4", "6", "7"]
    assert "point 2 to point 7 crosses the other class's, from point 4 to point 6" in page.inner_text(
        "#verdict"
    )
    by_mouse(page, (0, 1))
    assert page.inner_text("#point-name") == "Point 4"
    page.click("#delete")
    by_mouse(page, (0.5, 1.3), (0.3, 1.3))
    assert labels.all_text_contents() == ["2", "6", "7", "8"]
    assert page.locator("#table td:nth-child(3)").all_text_contents()[1:5] == ["2", "6", "7", "8"]
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#sheet td:nth-child(2)").all_text_contents()[1:5] == ["2", "6", "7", "8"]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_a_key_that_stops_early_says_so(play, lang):
    page = play(rule="sigmoid", rate=0.1, max_steps=40, lang=lang)
    page.evaluate("() => { window.print = () => {}; }")
    choose(page, "#print-key")
    assert re.search("stops at step 24 of 40|全 40 ステップのうち 24", page.text_content("#sheet"))
    assert (
        len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter", margin={"top": "1cm", "bottom": "1cm"})))
        == 1
    )
    open_settings(page)
    page.fill("#max-steps", "24")
    choose(page, "#print-key")
    assert not re.search("stops at|ステップのうち", page.text_content("#sheet"))


def test_the_scale_is_named_as_the_cause_and_can_be_mended(play):
    heights, weights = [152, 158, 160.5, 163, 168, 171, 175, 181], [52, 56, 49, 60, 58, 66, 61, 72]
    table = pl.DataFrame({"height": heights, "weight": weights, "y": [0, 0, 0, 0, 1, 1, 1, 1]}, strict=False)
    page = play(table, max_steps=100_000)
    assert "The scale of the numbers" in page.inner_text("#advice")
    assert "step limit" not in page.inner_text("#outcome")
    page.click("#take-advice")
    assert lesson_of(page)["inputs"] == ["(height − 166) / 10", "(weight − 59) / 5"]
    assert lesson_of(page)["points"][2] == [-0.55, -2, 0]
    assert page.inner_text("#wrong") == "0 of 8 points wrong"
    assert not page.is_visible("#advice")
    page.click("#undo")
    assert [point[0] for point in lesson_of(page)["points"]] == heights

    # Points of an ordinary size get other advice.
    paste(page, "0 0 0\n1 1 0\n0.5 0.50001 1\n-1 1 1")
    assert "more than this page's 100,000 steps" in page.inner_text("#advice")
    open_settings(page)
    page.fill("#max-steps", "5")
    choose(page, "[data-example=and]")
    assert "higher step limit" in page.inner_text("#advice")
    assert not page.is_visible("#take-advice")
