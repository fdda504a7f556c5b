"""The page of `train` and `evaluate`: it says what the terminal says, and can be read and sent on."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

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
    assert "'survived'" in report
    assert page.inner_text(".headline") == words_after(out, "Test accuracy")[0]
    for line in out.split("Weights in")[0].split("What to try next")[0].splitlines():
        assert " ".join(line.split()) in " ".join(report.split())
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
    page = trained("breast-cancer", "--steps")[1]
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
    facts = trained(public_data / "SMSSpamCollection", "--label", "1", "--steps")[1].inner_text("#facts")
    assert "No. " not in facts
    assert "features" in facts


def test_the_sms_page_holds_no_phone_number_and_prints_on_two_sheets(trained, public_data):
    page = trained(public_data / "SMSSpamCollection", "--label", "1")[1]
    assert not re.search(r"\d{7}", page.content())
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf())) <= 2


def test_a_replay_is_not_printed(trained, passengers):
    assert len(re.findall(rb"/Type\s*/Page\b", trained(passengers)[1].pdf())) <= 2


CUT_OFF = """() => [...document.querySelectorAll("#report :is(th, td, span, strong, p, h2)")].filter(cell => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  const [text, box] = [range.getBoundingClientRect(), cell.getBoundingClientRect()];
  const right = Math.min(box.right, document.documentElement.clientWidth);
  return text.width && (text.left < Math.max(0, box.left) - 1 || text.right > right + 1);
}).map((cell) => cell.textContent)"""


@pytest.mark.parametrize("classes", [2, 3, 10, 12])
@pytest.mark.parametrize(
    "name", ["{}", "プレミアム会員（第{}エリア・年払いプラン）<b>", "W" * 40 + "{}" + "W" * 40]
)
def test_no_cell_is_cut_off(show, tmp_path, classes, name):
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=6000)
    table = {name.format("x"): labels + random.normal(size=6000), "y": [name.format(k) for k in labels]}
    model = rosenblatt.train(table, holdout=0.9, html=(path := tmp_path / "a.html"))
    page = show(path)
    if classes <= 10:
        rows = page.locator("#report table").first.locator("tbody tr").all()
        counts = [
            [int(cell.replace(",", "")) for cell in row.locator("td").all_inner_texts()[:-2]] for row in rows
        ]
        assert counts == model.test_scores.confusion.tolist()
    assert all(str(one) in page.inner_text("#report") for one in model.classes)
    for width in (320, 360, 700, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        for _ in ("en", "ja"):
            assert page.evaluate(CUT_OFF) == []
            page.click("#language")


def test_the_slider_counts_as_scikit_learn_does(show, passengers, tmp_path):
    model = rosenblatt.train(passengers, html=(path := tmp_path / "a.html"))
    page, tested = show(path), model.test_predictions

    def counts():
        return np.reshape(page.locator(".slider td").all_inner_texts(), (2, 4))[:, :2].astype(int).tolist()

    assert counts() == model.test_scores.confusion.tolist()
    for stop in (0, 15, 80, 100):
        page.fill(".slider input", str(stop))
        flagged = tested["probability yes"] >= stop / 100
        assert counts() == metrics.confusion_matrix(tested["true"] == "yes", flagged).tolist()
        page.click("#language")
        assert counts() == metrics.confusion_matrix(tested["true"] == "yes", flagged).tolist()


def test_the_wrong_rows_are_named_by_line(show, passengers, tmp_path):
    model = rosenblatt.train(passengers, html=(path := tmp_path / "a.html"))
    listed = re.findall(r"Lines: (.*)", show(path).inner_text("#report"))
    wrong = model.test_predictions.filter(pl.col("true") != pl.col("prediction"))
    assert sorted(int(line) for lines in listed for line in lines.split(", ")) == sorted(wrong["line"])


def test_a_leak_is_warned_of_in_either_language(trained, passengers):
    pl.read_csv(passengers).with_columns(copy="survived").write_csv(passengers)
    page = trained(passengers, "--label", "survived")[1]
    assert "'copy' gives the label away" in page.inner_text("section.caution")
    page.click("#language")
    assert "'copy' から正解が漏れています" in page.inner_text("section.caution")


def test_an_adjusted_model_is_not_called_an_average(trained, passengers):
    facts = trained(passengers, "--threshold", 0.9)[1].inner_text("#facts")
    assert "adjusted" in facts
    assert "average of the weights" not in facts


def test_the_page_has_one_count_of_features(trained, tmp_path):
    random = np.random.default_rng(0)
    table = {name: random.choice(list("abcd"), 200) for name in ("p", "q", "y")}
    pl.DataFrame(table).write_csv(path := tmp_path / "t.csv")
    text = trained(path)[1].inner_text("body")
    assert {*re.findall(r"(?:Features: |strongest of |rows have )(\d+)", text)} == {"8"}


@pytest.mark.parametrize(("columns", "is_drawn"), [(2, True), (6, False)])
def test_a_plane_that_misplaces_many_points_is_not_drawn(trained, tmp_path, columns, is_drawn):
    X = np.random.default_rng(0).normal(size=(600, columns))
    pl.DataFrame(X).with_columns(y=np.c_[X, -X].argmax(axis=1)).write_csv(path := tmp_path / "t.csv")
    page = trained(path)[1]
    assert page.is_visible("#panels") == is_drawn
    assert ("none is drawn" in page.inner_text("#picture-note")) != is_drawn


def test_evaluate_writes_its_report_as_a_page(cli, show, passengers, folder):
    rosenblatt.train(passengers, out="m.json")
    out = cli("evaluate", "m.json", passengers, "--threshold", 0.8, "--html", "e.html", "--lang", "ja").out
    page = show(folder / "e.html")
    assert page.inner_text(".headline") == words_after(out, "Accuracy")[0]
    assert "「yes」の確率が 0.8 以上" in page.inner_text("#report")
