"""The page of `train` says what the terminal says."""

import re

import numpy as np
import pytest

import rosenblatt


@pytest.fixture
def trained(cli, show, tmp_path):
    def run(*arguments):
        result = cli("train", *arguments, "--html", path := tmp_path / "a.html")
        assert result.code == 0
        return result.out, show(path)

    return run


def words_after(text, start):
    return next(line for line in text.splitlines() if line.strip().startswith(start)).split(start)[1].split()


@pytest.fixture
def passengers(tmp_path):
    """Numbers in large units, a category, and noise in the label."""
    random = np.random.default_rng(0)
    rows = zip(
        random.integers(1, 80, 300), random.choice(["f", "m"], 300), random.normal(size=300), strict=True
    )
    lines = [
        f"{age},{sex},{'yes' if 2 * (sex == 'f') - age / 40 + noise > 0 else 'no'}"
        for age, sex, noise in rows
    ]
    (path := tmp_path / "passengers.csv").write_text("\n".join(["age,sex,survived", *lines]))
    return path


@pytest.mark.parametrize("model", ["perceptron", "kernel", "network"])
def test_it_opens_on_the_result_with_the_terminals_measures(trained, passengers, model):
    out, page = trained(passengers, "--model", model)
    report = page.inner_text("#report")
    assert page.inner_text("#position") == "Result"
    assert "“survived”" in report
    assert page.inner_text(".headline") == words_after(out, "Test accuracy")[0]
    assert "95% interval: " + re.search(r"interval (.*?);", out)[1] in report
    for measure in ("Balanced accuracy", "Training accuracy"):
        assert f"{measure}: {words_after(out, measure)[0]}" in report
    for name in ("no", "yes"):
        assert words_after(report, name + "\t") == words_after(out, name + " ")[:2]
    assert words_after(report, "sex\t") == re.findall(r"sex (\d\.\d+)", out)
    _, right, _, rows = words_after(out, "Training accuracy")
    assert (
        page.locator("#panels .cross").count()
        == (int(rows) - int(right)) * page.locator("#panels svg").count()
    )


def test_without_a_test_it_says_so(trained, passengers):
    report = trained(passengers, "--holdout", "0")[1].inner_text("#report")
    assert "No rows were tested" in report
    assert "interval" not in report


def test_the_weights_are_the_terminals(trained, passengers):
    def drawn(page):
        return [text.removeprefix("× ") for text in page.locator("#diagram .weight").all_text_contents()]

    out, page = trained("iris")
    names = ["sepal length", "sepal width", "petal length", "petal width", "(bias)"]
    for k in range(3):
        page.locator("#neurons button").nth(k).click()
        assert drawn(page) == [words_after(out.split("own units")[1], name)[k] for name in names]

    out, page = trained(passengers)
    names = [*page.locator("#diagram title").all_text_contents()[:-1], "(bias)"]
    assert drawn(page) == [words_after(out.split("own units")[1], name)[0] for name in names]


def test_the_curve_counts_errors_and_ends_on_the_models(show, run_of):
    model = rosenblatt.train("breast-cancer", steps=True)
    curve, scores = run_of(show(model.history))["curve"], model.train_scores
    assert curve[0] == [0, scores.confusion[1].sum()]  # weights of 0 give every row the first class
    assert curve[-1] == [model.result.epochs, scores.rows - scores.right]
    assert max(wrong for _, wrong in curve[len(curve) // 2 :]) < curve[1][1] < curve[0][1]


def test_the_margin_and_the_view_are_explained(trained, run_of):
    page = trained("breast-cancer")[1]
    assert "30 features, too many to draw" in page.inner_text("#picture-note")
    neurons = [frame["neurons"][0] for frame in run_of(page)["frames"]]
    in_margin = [n.get("t") == 0 and n["y"] == 1 and n["score"] < 0 for n in neurons]
    page.fill("#scrub", str(in_margin.index(True)))
    assert re.search(
        r"should be below −\d+\.\s+−[\d.]+ is on the right side of 0, but too near",
        page.inner_text("#arithmetic"),
    )


@pytest.mark.parametrize("model", ["perceptron", "neuron", "kernel", "network"])
def test_a_proof_names_lines_of_the_file_and_its_features(trained, tmp_path, model):
    (path := tmp_path / "xor.csv").write_text("a,b,y\n5,5,\n0,0,0\n7,2,\n0,1,1\n1,0,1\n\n1,1,0\n")
    facts = trained(path, "--model", model)[1].inner_text("#facts")
    assert "of rows 3, 8 in one class equals a weighted average of rows 5, 6" in facts
    assert "the features that this model reads: a, b (2 in all)" in facts


def test_the_sms_page_does_not_deny_the_line_that_separable_finds(trained, public_data):
    facts = trained(public_data / "SMSSpamCollection", "--label", "1")[1].inner_text("#facts")
    assert "No. " not in facts
    assert "features" in facts
