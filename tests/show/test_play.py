"""The live page, driven in a real Chromium."""

import re

import polars as pl
import pytest

import rosenblatt
from rosenblatt import Neuron

G, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
LIVE = "modules['live/lesson.js'].live"


@pytest.fixture
def play(show, tmp_path):
    """Write a page and open it."""

    def open_page(data=None, address="", screen=None, **options):
        return show(rosenblatt.play(data, tmp_path / "play.html", **options), address, **screen or {})

    return open_page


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


def paste(page, text):
    page.click("#open-paste")
    page.fill("#pasted", text)
    page.click("#use-pasted")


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
    assert page.inner_text("#wrong") == "0 of 4 points wrong"
    w1, w2, b = numbers_in(page.locator("#table tbody tr").last.inner_text())
    assert Neuron.with_weights([w1, w2], bias=b, fires_at_zero=fires).predict(G).tolist() == AND


def test_a_bad_setting_is_named_and_not_used(play):
    page = play(rate=0.1)
    page.fill("#rate", "-1")
    page.keyboard.press("Tab")
    assert "“-1” was not used for “Rate η”" in page.inner_text("#message")
    assert page.input_value("#rate") == "0.1"


@pytest.mark.parametrize(
    ("table", "words", "ringed"),
    [
        ("0 0 0\n0 1 1\n1 0 1\n1 1 0", "row 1 to row 4 crosses the other class's, from row 2 to row 3", 4),
        ("0 0 0\n5 5 1\n5 5 0", "rows 3 and 2 are in the same place", 2),
        ("0.1 1 0\n0.2 2 1\n0.3 3 0", "row 2 lies between rows 1 and 3", 3),
        ("0 0 1\n4 0 1\n0 4 1\n1 1 0", "row 4 lies in the triangle of rows 1, 2 and 3", 4),
        ("1 1 1", "only one class", 0),
    ],
)
def test_the_points_that_prove_it_are_marked(play, table, words, ringed):
    page = play()
    paste(page, table)
    assert words in page.inner_text("#verdict")
    assert page.locator("#panels .proving").count() == ringed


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
        ("", "no rows"),
        ("1 2 0\n" * 1001, "up to 1,000 points"),
    ]:
        paste(page, text)
        assert problem in page.inner_text("#paste-problem")
        page.click("#cancel-paste")
        assert lesson_of(page) == before


def test_the_address_holds_the_whole_lesson(play):
    page = play()
    paste(page, "身長\t体重\t組\n1.5\t50\t赤\n1.8\t70\t白")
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
        page.click("#save")
    download.value.save_as(tmp_path / "saved.html")
    assert lesson_of(show(tmp_path / "saved.html")) == lesson_of(page)


def test_a_kept_run_stands_beside_the_next(play):
    page = play(rate=0.1)
    page.click("#keep")
    page.select_option("#tie", "false")
    assert "Updates\t10\t11" in page.inner_text("#compared")
    assert page.locator("#panels .kept-line").count() == 1
    page.click("#swap")
    assert "Updates\t11\t10" in page.inner_text("#compared")


def answer(page, *values):
    for name, value in zip(["y", "w1", "w2", "b"], values, strict=True):
        page.fill(f"#answer-{name}", str(value))
    page.keyboard.press("Enter")
    return page.inner_text("#feedback")


def test_the_quiz_hides_what_comes_next_and_checks_answers(play):
    page = play(rate=0.1)
    page.click("#quiz-mode")
    page.keyboard.press("End")
    assert not re.search(r"0\.[23]|24|11", page.inner_text("main").replace("0.5", ""))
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
    assert "last step" in page.inner_text("#quiz-title")


def test_three_decimals_do_for_a_rule_that_is_not_exact(play):
    page = play(rule="sigmoid")
    page.click("#quiz-mode")
    page.click("#reveal")
    assert "Work out" in answer(page, 0.37, 0, -0.378, -0.878)
    assert answer(page, 0.378, 0, -0.378, -0.878) == "Step 2 is right."


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_printing_gives_a_blank_worksheet_or_its_key(play, lang):
    page = play(rate=0.1, lang=lang)
    page.evaluate("() => { window.print = () => {}; }")
    for button, last_line in [
        ("#print-sheet", [24, 4, 1, 1, 1]),
        ("#print-key", [24, 4, 1, 1, 1, 0, 1, 0, 0, 0, 0.2, 0.1, -0.3]),
    ]:
        page.emulate_media(media="screen")
        page.click(button)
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
    page.click("#keep")
    for width in (360, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        for example in ("none", "moons", "xor"):
            page.select_option("#examples", example)
            for _ in range(2):
                page.click("#quiz-mode")
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert not re.search("undefined|NaN|null", page.inner_text("body"))
