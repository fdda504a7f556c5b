"""What reaches a file, a pipe or a terminal, and two runs that update one model."""

import errno
import os
import sys
from pathlib import Path

import pytest
from tables import GOOD

import rosenblatt
from rosenblatt.training import train as training

ESCAPE = "\x1b[31m\x07\x9b2J"


@pytest.fixture(autouse=True)
def model(folder):
    Path("good.csv").write_text(GOOD)
    rosenblatt.train("good.csv").save("m.json")


def test_evaluate_accepts_predictions_that_are_signs_or_amounts(cli):
    Path("signs.csv").write_text("x,y\n1,+\n2,+\n11,-\n12,-\n21,-5%\n22,-5%\n")
    assert cli("train", "signs.csv", "--out", "m.json").code == 0
    assert cli("predict", "m.json", "signs.csv", "--keep-all", "--out", "p.csv").code == 0
    assert "'" not in Path("p.csv").read_text()
    assert cli("evaluate", "m.json", "p.csv", "--label", "prediction", "--json").json["accuracy"] == 1


@pytest.fixture
def controls():
    """A table with control characters in its names, cells and classes, and its model."""
    rows = [f"size{ESCAPE}x,note,kind{ESCAPE}x", *(f"{n},n{ESCAPE}x,{n // 3}{ESCAPE}x" for n in range(6))]
    Path("c.csv").write_text("\n".join(rows) + "\n", "utf-8")
    rosenblatt.train("c.csv").save("c.json")


@pytest.mark.skipif(sys.platform == "win32", reason="uses a pseudo-terminal")
@pytest.mark.parametrize(
    "line",
    [
        "predict c.json c.csv --keep-all --probabilities --explain",
        "predict c.json c.csv --keep-all --out {terminal}",
        "train c.csv",
        "evaluate c.json c.csv",
        "inspect c.json",
        "separable c.csv",
    ],
)
def test_control_characters_do_not_reach_a_terminal(cli, controls, monkeypatch, line):
    screen, terminal = os.openpty()
    with open(screen, "rb", 0) as shown, open(terminal, "w", encoding="utf-8") as output:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", output)
            result = cli(*line.format(terminal=os.ttyname(terminal)).split())
        print("the end", file=output, flush=True)
        seen = b""
        while b"the end" not in seen:
            seen += shown.read(1 << 16)
    assert result.code == 0
    assert rb"\x1b[31m\x07\x9b2J" in seen
    assert not set("\x1b\x07\x9b") & set(seen.decode() + result.err)


def test_a_file_or_pipe_gets_control_characters_as_they_were(cli, controls):
    assert cli("predict", "c.json", "c.csv", "--keep-all", "--out", "p.csv").code == 0
    piped = cli("predict", "c.json", "c.csv", "--keep-all").out
    assert piped == Path("p.csv").read_text("utf-8")
    assert [line.rpartition(",")[0] for line in piped.split("\n")] == Path("c.csv").read_text("utf-8").split(
        "\n"
    )


@pytest.mark.parametrize("closed_at_start", [True, False])
@pytest.mark.parametrize(
    "line",
    [
        "train -",
        "train - --stream",
        "train - --from m.json --out m.json",
        "train good.csv --test -",
        "predict m.json -",
        "predict m.json - --out p.csv",
        "evaluate m.json -",
        "separable -",
        "play - --html p.html",
    ],
)
def test_a_closed_standard_input_is_named(cli, monkeypatch, line, closed_at_start):
    with open(os.devnull) as closed:
        monkeypatch.setattr(sys, "stdin", None if closed_at_start else closed)
    result = cli(*line.split())
    assert result.code == 2
    assert "standard input: it is closed" in result.err.splitlines()[-1]


def classes_by_file():
    return {path.name.split("-")[0]: rosenblatt.load(path).classes for path in Path().glob("m.*")}


@pytest.fixture
def new_classes():
    for name in "cd":
        Path(f"{name}.csv").write_text(GOOD + f"9,{name}\n")


def once_before(monkeypatch, owner, name, action):
    """Run `action` just before the next call of a function."""
    original = getattr(owner, name)

    def patched(*arguments):
        monkeypatch.setattr(owner, name, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(owner, name, patched)


def learn(data):
    return rosenblatt.train(data, start="m.json", out="m.json")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.usefixtures("new_classes")
class TestTwoUpdates:
    def test_one_after_the_other_both_count(self):
        learn("c.csv")
        learn("d.csv")
        assert classes_by_file() == {"m.json": list("abcd")}

    def test_the_later_of_two_at_once_is_kept_beside_the_earlier(self, cli, monkeypatch):
        once_before(monkeypatch, training, "train_further", lambda: learn("c.csv"))
        result = cli("train", "d.csv", "--from", "m.json", "--out", "m.json")
        assert classes_by_file() == {"m.json": list("abc"), "m.conflict": list("abd")}
        assert result.code == 2
        assert next(Path().glob("m.conflict-*.json")).name in result.err.splitlines()[-1]

    def test_python_gets_the_error_and_the_model(self, monkeypatch):
        once_before(monkeypatch, training, "train_further", lambda: learn("c.csv"))
        with pytest.raises(rosenblatt.InputError, match="changed it during this run") as caught:
            learn("d.csv")
        assert caught.value.model.classes == list("abd")
        assert classes_by_file() == {"m.json": list("abc"), "m.conflict": list("abd")}

    def test_a_run_between_the_check_and_the_rename_is_kept(self, monkeypatch):
        def other_run():
            with pytest.raises(rosenblatt.InputError, match=r"another run is saving it.*m\.json\.lock"):
                learn("c.csv")

        once_before(monkeypatch, Path, "replace", other_run)
        learn("d.csv")
        assert classes_by_file() == {"m.json": list("abd"), "m.conflict": list("abc")}

    def test_a_file_that_windows_holds_open_does_not_cost_the_model(self, monkeypatch):
        def deny():
            raise PermissionError(errno.EACCES, "Access is denied")

        once_before(monkeypatch, Path, "replace", deny)
        with pytest.raises(rosenblatt.InputError, match="Access is denied"):
            learn("d.csv")
        assert classes_by_file() == {"m.json": list("ab"), "m.conflict": list("abd")}

    def test_ctrl_c_after_the_rename_is_no_conflict(self, monkeypatch):
        def interrupt():
            raise KeyboardInterrupt

        once_before(monkeypatch, rosenblatt.base.files, "note", interrupt)
        with pytest.raises(KeyboardInterrupt):
            learn("d.csv")
        assert classes_by_file() == {"m.json": list("abd")}

    def test_a_new_timestamp_is_no_conflict(self, monkeypatch):
        once_before(monkeypatch, training, "train_further", lambda: os.utime("m.json", (0, 0)))
        learn("d.csv")
        assert classes_by_file() == {"m.json": list("abd")}
