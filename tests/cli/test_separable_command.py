"""`rosenblatt separable`. Proofs are checked against the file's own text, with fractions alone."""

import json
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return path

    return write


def check_proof(text, out):
    result = json.loads(out, parse_float=Fraction)
    header, *cells = (line.split(",") for line in text.splitlines())
    rows = {
        line: ([Fraction(row[header.index(name)]) for name in result["features"]], row[-1])
        for line, row in enumerate(cells, 2)
    }
    if result["separable"]:
        for x, label in rows.values():
            score = np.dot(x, result["weights"]) + result["bias"]
            assert score > 0 if label == result["classes"][1] else score < 0
    else:
        sums = dict.fromkeys(result["classes"], 0)
        for line, share in result["witness"].items():
            x, label = rows[int(line)]
            assert Fraction(share) > 0
            sums[label] = sums[label] + Fraction(share) * np.array([1, *x])
        low, high = sums.values()
        assert low[0] == 1
        assert list(low) == list(high)
    return result["separable"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (XOR, False),
        ("a,b,y\n0.1,1,0\n0.2,2,1\n0.3,3,0\n", False),
        ("a,b,y\n0.1,1,0\n0.20000000000000000001,2,1\n0.3,3,0\n", True),
        ("a,b,y\n1.00000000000000000001,5,0\n1.00000000000000000002,5,1\n1,6,0\n", True),
        ("a,y\n100000000000000000001,0\n100000000000000000002,1\n", True),
        ("a,y\n1e-400,0\n2e-400,1\n", True),
        ("a,b,y\n1,2,0\n1,2,1\n", False),
    ],
)
def test_proofs_hold_for_the_numbers_as_typed(cli, file, text, expected):
    assert check_proof(text, cli("separable", file(text), "--json").out) is expected


def test_libsvm_is_read_as_typed(cli, file):
    text = "# note\n0 1:0.1 7:1\n1 1:0.2{} 7:2\n\n0 1:0.3 7:3\n"
    assert list(cli("separable", file(text.format("")), "--json").json["witness"]) == ["2", "3", "5"]
    assert cli("separable", file(text.format("0" * 18 + "1")), "--json").json["separable"]


@pytest.mark.parametrize("text", ["a,y\n1,0\n1e-999999999,1\n", "0 1:1\n0 1:2\n1 1:1e-999999999\n"])
def test_absurd_exponents_are_refused(cli, file, text):
    result = cli("separable", file(text))
    assert result.code == 2
    assert "line 3" in result.err


def test_gaps_categories_dates_and_constants(cli, file):
    text = (
        "x,c,d,k,y\n1,red,2024-01-01,7,0\n,red,2024-01-02,7,1\n1,blue,2024-01-01,7,1\n2,red,2024-01-05,7,0\n"
    )
    result = cli("separable", file(text), "--json").json
    assert result["features"] == ["x", "c = blue", "c = red", "d (days since 1970)"]
    assert (result["separable"], result["left_out_rows"]) == (True, [3])
    assert result["left_out_columns"] == {"k": "constant"}
    assert "Cover" in cli("separable", file(text)).out


def test_a_column_that_only_looks_like_an_identifier_is_not_lost(cli, file):
    rows = "".join(f"{paid},{paid % 2},{int(paid > 6)}\n" for paid in (3, 9, 1, 12, 5, 7, 2, 11, 4, 8, 6, 10))
    assert cli("separable", file("paid,x,y\n" + rows), "--json").json["separable"]
    named = cli("separable", file("id,x,y\n" + rows), "--json").json
    assert (named["separable"], named["left_out_columns"]) == (False, {"id": "identifier"})


def test_iris_has_one_separable_class(cli):
    result = cli("separable", "iris", "--json").json
    assert result["separable"] is False
    assert [one["separable"] for one in result["against_rest"]] == [True, False, False]
    assert [one["separable"] for one in result["pairs"]] == [True, True, False]


def test_blame_and_kind(cli, file):
    path = file(cli("sample", "iris").out)
    result = cli("separable", path, "--classes", "versicolor,virginica", "--blame", "--kind", "--json").json
    assert result["blame"] in ([85], [135])
    assert result["kind"] == "overlapping"
    assert "Quasi-complete" in cli("separable", file("x,y\n0,0\n0,1\n1,1\n1,1\n"), "--kind").out


def test_the_margin_of_wdbc(cli, public_data):
    result = cli("separable", public_data / "wdbc.data", "--label", 2, "--margin", "--json").json
    assert result["margin"] == pytest.approx(4.13714e-5, rel=1e-5)


def test_no_time_means_undecided(cli, file):
    assert cli("separable", file(XOR), "--time-limit", 0, "--blame", "--json").json["separable"] is None


@pytest.mark.parametrize("bad", ["--classes rose,setosa", "--classes setosa,setosa", "--time-limit -1"])
def test_bad_options_are_refused(cli, bad):
    result = cli("separable", "iris", *bad.split())
    assert (result.code, result.out) == (2, "")
    assert bad.split()[0] in result.err


@pytest.mark.parametrize("classes", ["setosa,versicolor", "versicolor,virginica", "setosa"])
def test_the_picture_shows_both_classes(cli, tmp_path, classes):
    assert cli("separable", "iris", "--classes", classes, "--plot", tmp_path / "p.png").code == 0
    with Image.open(tmp_path / "p.png") as picture:
        pixels = np.asarray(picture.convert("RGB"))
    for colour in [(0, 114, 178), (230, 159, 0)]:  # the legend alone has a patch of each
        assert ndimage.label((pixels == colour).all(axis=2))[1] > 15


def test_train_says_which_case_it_is(cli, file):
    assert "No line separates '0' from '1': `separable` shows why" in cli("train", file(XOR)).out
    assert "No line" in cli("train", file(XOR), "--json").err
    assert "needs longer" in cli("train", "breast-cancer", "--epochs", 1).out
    assert "line" not in cli("train", "gaussians").out


def test_train_judges_only_its_training_rows(cli, file):
    # Only line 2 prevents separation, so the answer depends on whether it is held out.
    path = file("x,y\n0,1\n" + "0,0\n" * 20 + "1,1\n" * 20)
    runs = [cli("train", path, "--holdout", 0.5, "--seed", seed, "--json") for seed in range(8)]
    assert {"No line" in run.err for run in runs} == {True, False}
    assert all(("No line" in run.err) == (run.json["train_accuracy"] < 1) for run in runs)
