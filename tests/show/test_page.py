"""The page, driven in a real Chromium."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from rosenblatt import Circuit, KernelPerceptron, Neuron, Perceptron, SigmoidNetwork

G = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]


def numbers_in(text):
    return [float(part) for part in text.replace("−", "-").strip("()").split(",")]


def current_lines(page):
    return [line.split("\t") for line in page.locator("tr.current").all_inner_texts()]


def test_stepping_shows_the_numbers_in_the_history(show):
    history = Neuron(rate=0.1).fit(G, AND).history
    page = show(history)
    for step in history:
        page.keyboard.press("ArrowRight")
        expected = [step.number, step.epoch, step.row + 1, *step.x, *step.t, *step.scores, *step.y]
        expected += [*step.change.weights[0], *step.change.biases, *step.after.weights[0], *step.after.biases]
        assert numbers_in(",".join(current_lines(page)[0]).replace("(", "").replace(")", "")) == expected
        assert numbers_in(page.inner_text("#arithmetic p").split("=")[-1]) == [step.scores[0]]
        assert page.locator("#arithmetic .mistake").count() == step.updated
        assert f"step={step.number}&" in page.url


def test_the_arithmetic_is_written_out(show):
    text = show(Neuron(rate=0.1).fit(G, AND).history, "#step=4").inner_text("#arithmetic")
    assert "0×1 + 0×1 + (−0.1) = −0.1" in text
    assert "0.1×(1 − 0)×(1, 1) = (0.1, 0.1)" in text


def test_the_controls(show):
    history = Neuron().fit(G, AND).history
    page = show(history)
    for step in [step for step in history if step.updated][:4]:
        page.click("#next-mistake")
        assert current_lines(page)[0][0] == str(step.number)
    page.click("#back")
    assert current_lines(page)[0][0] == str(step.number - 1)
    page.keyboard.press("End")
    assert page.inner_text("#wrong") == "0 of 4 points wrong"
    page.keyboard.press("Home")
    assert page.inner_text("#position") == "Start"
    page.click('tr[data-frame="7"]')
    assert page.input_value("#scrub") == "7"
    page.fill("#scrub", "9")
    page.reload()
    assert page.inner_text("#position") == "Step 9 of 24"
    page.select_option("#speed", "50")
    page.click("#play")
    page.wait_for_url("**step=end*")


def test_xor_shows_its_cycle_and_the_crossing_diagonals_in_both_languages(show):
    page = show(Neuron().fit(G, XOR).history, "#step=end")
    assert "after epoch 3 are those after epoch 2" in page.inner_text("#facts")
    assert "rows 1, 4" in page.inner_text("#facts")
    assert page.locator("#panels .witness").count() == 2
    page.click("#language")
    assert "循環" in page.inner_text("#facts")


def test_a_circuits_captions_change_language(show):
    page = show(Circuit("xor").history, "#step=1")
    assert page.inner_text("#position") == "h1 learns: epoch 1, step 1"
    page.click("#language")
    assert page.inner_text("#position") == "h1 の学習：エポック 1、ステップ 1"
    assert not re.search("[a-z]{3}", page.inner_text("#table"))


@pytest.mark.parametrize("model", ["neuron", "kernel"])
def test_the_proof_names_rows_by_their_lines(show, model):
    history = (
        Neuron().fit(G, XOR).history
        if model == "neuron"
        else KernelPerceptron(record=True).fit(G, XOR).history_
    )
    history.names = replace(history.names, lines=np.array([2, 4, 5, 9]))
    assert "of rows 2, 9 in one class equals a weighted average of rows 4, 5" in show(history).inner_text(
        "#facts"
    )


def test_three_classes_with_thinned_steps(show):
    X, y = load_iris(return_X_y=True)
    history = Perceptron(record=True).fit(X, np.array(["a", "b", "c"])[y]).history_
    page = show(history, f"#step={len(history) // 2}")
    lines = current_lines(page)
    (step,) = history.replay.steps([int(lines[0][0])])
    assert [line[3] for line in lines] == ["a", "b", "c"]
    page.keyboard.press("End")
    assert page.locator(".region").all_text_contents() == ["a", "b", "c"]
    assert [numbers_in(line[6])[0] for line in lines] == pytest.approx(step.scores, rel=1e-4)
    assert f"of {len(history):,} steps are kept" in page.inner_text("#facts")


def test_the_network_moves_in_both_spaces(show):
    page = show(SigmoidNetwork(record=True).fit(G, XOR).history_)
    before = [panel.inner_html() for panel in page.locator("#panels svg").all()]
    page.keyboard.press("End")
    after = [panel.inner_html() for panel in page.locator("#panels svg").all()]
    assert [old != new for old, new in zip(before, after, strict=True)] == [True, True]
    assert page.inner_text("#wrong") == "0 of 4 points wrong"


def test_names_stay_text(show):
    attack = "</script><img src=x onerror=alert(1)>"
    frame = pd.DataFrame(G, columns=[attack, "$title <!--"])
    page = show(Perceptron(record=True).fit(frame, ["=1+1", attack, "c", "c"]).history_, "#step=1")
    assert page.locator("img").count() == 0
    assert attack in page.inner_text("#legend")
    assert "$title <!--" in page.text_content("#panels")
    page.evaluate(
        "addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))"
    )
    page.click("#copy")
    assert "\t'=1+1\t" in page.evaluate("window.copied")


@pytest.mark.parametrize(
    "command",
    ["gate not", "gate 0000",
     "gate xor --circuit", "gate xor --hidden 2", "gate xor --inputs 3 --circuit",
     "train iris", "train breast-cancer --steps", "train xor", "train moons --model kernel",
     "train iris --model network",
     "train gaussians --model neuron"],
)  # fmt: skip
def test_every_kind_of_page_works_on_a_phone(cli, show, tmp_path, command):
    path = tmp_path / "a.html"
    assert cli(*command.split(), "--html", path).code == 0
    assert path.stat().st_size < 1_000_000
    page = show(path, "#step=0&lang=ja")
    page.set_viewport_size({"width": 360, "height": 740})
    for key in ["ArrowRight", "ArrowRight", "End"]:
        page.keyboard.press(key)
        text = page.text_content("main")
        assert "undefined" not in text
        assert "NaN" not in text
    if page.is_visible("#try"):
        page.click("#try")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_shows_the_page_and_the_equation(show, tmp_path):
    neuron = Neuron().fit(G, AND, names=["<a>", "b"])
    assert "2·&lt;a&gt; + 1·b − 3 ≥ 0" in neuron._repr_html_()
    (path := tmp_path / "notebook.html").write_text(
        '<meta charset="utf-8">' + neuron.history._repr_html_(), "utf-8"
    )
    frame = show(path).frame_locator("iframe")
    frame.locator("#forward").click()
    assert frame.locator("#position").inner_text() == "Step 1 of 24"


def test_adult_stays_under_a_megabyte(cli, public_data, tmp_path):
    path = tmp_path / "a.html"
    assert cli("train", public_data / "adult.data", "--html", path).code == 0
    assert path.stat().st_size < 1_000_000


def test_the_change_has_the_digits_of_x(cli, show, run_of, tmp_path):
    path = tmp_path / "a.html"
    assert cli("train", "iris", "--html", path).code == 0
    frames = run_of(show(path))["frames"]
    pairs = [(one["dw"], frame["x"]) for frame in frames for one in frame["neurons"] if "dw" in one]
    changes, inputs = np.abs(pairs).transpose(1, 0, 2)
    assert changes.tolist() == inputs.tolist()


def test_a_sparse_row_writes_out_its_own_terms(show):
    X, names = np.eye(20), [f"word{j}" for j in range(20)]
    history = Neuron().fit(X, np.arange(20) % 2, names=names).history
    page = show(history)
    for step in history:
        page.keyboard.press("ArrowRight")
        assert names[step.row] in page.locator("#diagram title").all_text_contents()
        assert "+ 0 [others]" in page.inner_text("#arithmetic")
        assert page.inner_text("#wrong").startswith("After the update") == step.updated


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_many_classes_stay_under_a_megabyte(tmp_path):
    X = np.random.default_rng(0).normal(size=(2000, 12))
    Perceptron(record=True, max_iter=3).fit(X, np.arange(2000) % 40).history_.save(
        path := tmp_path / "a.html"
    )
    assert path.stat().st_size < 1_000_000


def test_the_joint_rule_shows_its_own_arithmetic(show):
    model = Perceptron(multiclass="joint", margin=2, shuffle=False, class_weight={"b": 3}, record=True)
    page = show(model.fit([[1, 0], [0, 1], [-1, -1]], ["a", "b", "c"]).history_)
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    # The first row gave a the weights (1, 0) and bias 1, and b their opposites. So now a scores 1, and b −1.
    working = page.inner_text("#arithmetic")
    assert "Lead of b over its best rival, a: −1 − 1 = −2 < 2 [margin]" in working
    assert "The row is added to b and taken from a." in working
    assert "1×3 [the row's weight]×(0 − 1)×(0, 1) = (0, −3)" in working
    assert "jointly" in page.inner_text("#facts")


@pytest.mark.parametrize(
    ("given", "reader", "address", "opens"),
    [(None, "ja-JP", "", "再生"), (None, "de-DE", "", "Play"), ("ja", "en-GB", "", "再生"),
     ("en", "ja-JP", "", "Play"), ("en", "en-GB", "#lang=ja", "再生")],
)  # fmt: skip
def test_a_page_opens_in_the_language_asked_for(show, tmp_path, given, reader, address, opens):
    Neuron().fit(G, AND).history.save(path := tmp_path / "a.html", lang=given)
    assert show(path, address, locale=reader).inner_text("#play") == opens
