"""Bad input gets exit 2, the place and the cause, and leaves outputs as they were."""

import copy
import json
from pathlib import Path

import pytest

import rosenblatt
from rosenblatt.base.files import replacing

GOOD = "width,kind\n1,a\n2,a\n3,b\n4,b\n"
MODELS = Path(__file__).parents[1] / "models"


@pytest.fixture
def refused(tmp_path, monkeypatch, cli):
    """Run a command that must fail and change no file. Returns its message."""
    monkeypatch.chdir(tmp_path)
    Path("good.csv").write_text(GOOD)
    Path("old").write_text("precious")
    rosenblatt.train("good.csv").save("m.json")

    def run(*arguments):
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        result = cli(*arguments)
        assert (result.code, result.out) == (2, "")
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        return result.err.splitlines()[-1]

    return run


BAD_TABLES = {
    "empty": ("", ["empty"]),
    "header alone": ("width,kind\n", ["no rows"]),
    "one class": ("width,kind\n1,a\n2,a\n", ["'kind'", "one class"]),
    "ragged": (GOOD + "5,b,c\n", ["line 6"]),
    "infinite": (GOOD + "inf,b\n", ["line 6", "'width'", "infinite"]),
    "overflowing": (GOOD + "1e999,b\n", ["line 6", "'width'", "infinite"]),
    "continuous": ("x,y\n" + "".join(f"{n},{n / 7}\n" for n in range(30)), ["'y'", "continuous"]),
    "many classes": ("x,y\n" + "".join(f"{n},c{n % 1500}\n" for n in range(6000)), ["'y'", "1,000"]),
    "only constants": ("x,y\n1,a\n1,b\n", ["constant"]),
}


@pytest.mark.parametrize("case", BAD_TABLES)
def test_bad_tables(refused, case):
    text, words = BAD_TABLES[case]
    Path("bad.csv").write_text(text)
    message = refused("train", "bad.csv", "--out", "old")
    assert all(word in message for word in ["bad.csv", *words]), message


@pytest.mark.parametrize("case", ["empty", "header alone", "ragged", "infinite"])
def test_bad_tables_after_training(refused, case):
    Path("bad.csv").write_text(BAD_TABLES[case][0])
    assert "bad.csv" in refused("predict", "m.json", "bad.csv", "--out", "old")
    assert "bad.csv" in refused("evaluate", "m.json", "bad.csv")


@pytest.mark.parametrize("text", ["", "width,kind\n", GOOD + "5,b,c\n", "width,height\n1,2\n"])
def test_a_bad_test_file_is_refused_before_training(refused, cli, text):
    Path("bad.csv").write_text(text)
    assert "bad.csv" in refused("train", "good.csv", "--test", "bad.csv", "--out", "old")
    assert cli("train", "good.csv", "--test", "bad.csv").err.startswith("Error")


@pytest.mark.parametrize("option", ["--label", "--features", "--drop"])
def test_a_mistyped_column_gets_the_nearest(refused, option):
    assert "Did you mean 'width'" in refused("train", "good.csv", option, "widht", "--out", "old")


def test_an_output_may_not_be_an_input(refused):
    Path("link").symlink_to("good.csv")
    assert "input" in refused("train", "good.csv", "--out", "link")
    assert "input" in refused("predict", "m.json", "good.csv", "--out", "./good.csv")
    assert "input" in refused("predict", "m.json", "good.csv", "--out", "m.json")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer"),
        (lambda text: "[]", "not a rosenblatt model"),
        (lambda text: text.replace('"biases": [', '"biases": [1, '), "biases"),
    ],
)
def test_bad_model_files(refused, damage, cause):
    Path("m.json").write_text(damage(Path("m.json").read_text()))
    assert cause in refused("predict", "m.json", "good.csv", "--out", "old")
    assert cause in refused("inspect", "m.json")


def damaged_copies(value):
    """The value with one part at a time replaced or removed."""
    yield from (None, "x", -1, [], {}, float("nan"))
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 5)):
            shorter = copy.copy(value)
            del shorter[key]
            yield shorter
            for part in damaged_copies(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


@pytest.mark.parametrize("data", ["v1-table.csv", "v1-sparse.svm"])
def test_a_damaged_model_is_refused_or_still_works(tmp_path, data):
    refusals, path = 0, tmp_path / "m.json"
    for contents in damaged_copies(json.loads((MODELS / data).with_suffix(".json").read_bytes())):
        path.write_text(json.dumps(contents))
        try:
            model = rosenblatt.load(path)
            assert set(model.predict(MODELS / data)) <= {*model.classes, *map(str, model.classes)}
        except rosenblatt.InputError:
            refusals += 1
    assert refusals > 100


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("old")

    def write():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_neuron_does_not_take_a_blank_cell_for_zero(cli, tmp_path):
    (tmp_path / "gap.csv").write_text("x1,x2\n1,2\n3,\n")
    cli("train", "gaussians", "--model", "neuron", "--out", tmp_path / "m.json")
    result = cli("predict", tmp_path / "m.json", tmp_path / "gap.csv")
    assert result.code == 2
    assert "line 3, column 'x2'" in result.err
