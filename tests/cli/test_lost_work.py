"""No failure costs work that is already done, and each is called by its name."""

import errno
import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from tables import GOOD

import rosenblatt
from rosenblatt.model.evaluator import evaluate_table

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")


@pytest.fixture(autouse=True)
def good_table(folder):
    Path("good.csv").write_text(GOOD)


def command(line, before="", **streams):
    """Run the command in a process of its own, after some Python."""
    code = f"import os, resource, signal, rosenblatt.cli\n{before}\nrosenblatt.cli.main()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", code, *line.split()], text=True, timeout=120, **streams)


def raising(error):
    def fail(*arguments, **keywords):
        raise error

    return fail


class Broken(io.StringIO):
    def __init__(self, number):
        self.write = raising(OSError(number, os.strerror(number)))


def the_model_works():
    return rosenblatt.load("m.json").predict("good.csv").tolist() == list("aabb")


def test_too_many_classes_to_draw_do_not_cost_the_model(cli):
    Path("many.csv").write_text("x,y\n" + "".join(f"{n % 45},c{n % 45}\n" for n in range(450)))
    result = cli("train", "many.csv", "--out", "m.json", "--html", "p.html", "--plot", "p.png")
    assert (result.code, result.err.count("Error")) == (2, 1)
    assert "Training accuracy" in result.out
    assert len(rosenblatt.load("m.json").classes) == 45


@pytest.mark.parametrize("line", ["train good.csv", "gate and"])
def test_a_failed_picture_costs_nothing_else(cli, monkeypatch, line):
    monkeypatch.setattr(Image.Image, "save", raising(OSError(errno.ENOSPC, "No space left on device")))
    result = cli(*line.split(), "--gif", "p.gif", "--html", "p.html", "--json")
    assert result.code == 2
    assert "p.gif: cannot be written" in result.err
    assert "stop_reason" in result.out
    assert sorted(os.listdir()) == ["good.csv", "p.html"]


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_the_diagnosis_does_not_cost_the_model(cli, monkeypatch, error, code):
    monkeypatch.setattr("rosenblatt.training.train.diagnose_training", raising(error))
    result = cli("train", "xor", "--out", "m.json")
    assert result.code == code
    assert ("Interrupted." if code == 130 else "not enough memory") in result.err.splitlines()[-1]
    assert len(rosenblatt.load("m.json").classes) == 2


def test_ctrl_c_while_saving_does_not_cost_the_model(cli, monkeypatch):
    def once(descriptor):
        monkeypatch.setattr(os, "fsync", lambda descriptor: None)
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", once)
    assert cli("train", "good.csv", "--out", "m.json").code == 130
    assert the_model_works()


def test_ctrl_c_after_predictions_are_written_does_not_deny_it(cli, monkeypatch):
    rosenblatt.train("good.csv").save("m.json")
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: replace(*paths) or raising(KeyboardInterrupt)())
    result = cli("predict", "m.json", "good.csv", "--out", "p.csv")
    assert (result.code, Path("p.csv").exists()) == (130, True)
    assert result.err.splitlines()[-1] == "Interrupted."


@pytest.mark.parametrize("text", [GOOD + "inf,b\n", "width,kind\n1,c\n", "height,kind\n1,a\n"])
def test_a_test_file_that_cannot_be_scored_does_not_cost_the_model(cli, text):
    Path("bad.csv").write_text(text)
    result = cli("train", "good.csv", "--test", "bad.csv", "--out", "m.json")
    assert result.code == 2
    assert "bad.csv" in result.err.splitlines()[-1]
    assert the_model_works()


def test_the_model_is_saved_before_the_test_and_then_gains_its_accuracy(cli, monkeypatch):
    def watched(*arguments, **keywords):
        assert the_model_works()
        return score(*arguments, **keywords)

    score = evaluate_table
    monkeypatch.setattr("rosenblatt.training.train.evaluate_table", watched)
    assert cli("train", "good.csv", "--test", "good.csv", "--out", "m.json").code == 0
    assert rosenblatt.load("m.json").training["test_accuracy"] == 1


@linux
def test_a_closed_pipe_on_both_streams_does_not_cost_the_model():
    reader, writer = os.pipe()
    os.close(reader)
    run = command("train good.csv --out m.json --html p.html", stdout=writer, stderr=writer)
    os.close(writer)
    assert run.returncode == 1
    assert the_model_works()
    assert Path("p.html").exists()


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    "line",
    [
        "gate and --steps",
        "sample moons",
        "separable good.csv",
        "predict m.json good.csv",
        "evaluate m.json good.csv",
        "inspect m.json --json",
    ],
)
def test_a_closed_pipe_ends_every_command_quietly(cli, line):
    rosenblatt.train("good.csv").save("m.json")
    reader, writer = os.pipe()
    os.close(reader)
    run = command(line, stdout=writer)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, cli(*line.split()).err)


@pytest.mark.slow
@pytest.mark.parametrize("stream", [Broken(errno.EPIPE), Broken(errno.EINVAL), Broken(errno.ENOSPC), None])
@pytest.mark.parametrize(
    "line",
    [
        "train good.csv --out new.json",
        "gate xor --html p.html --json",
        "separable good.csv --plot p.svg",
        "predict m.json good.csv",
        "evaluate m.json good.csv",
    ],
)
def test_a_closed_standard_error_changes_nothing(cli, monkeypatch, line, stream):
    rosenblatt.train("good.csv").save("m.json")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        result = cli(*line.split())
    files = sorted(os.listdir())
    assert (result.code, result.out) == (0, cli(*line.split()).out)
    assert files == sorted(os.listdir())


def test_a_closed_pipe_on_windows_ends_quietly(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Broken(errno.EINVAL))
        result = cli("train", "good.csv", "--out", "m.json")
    assert result.code == 1
    assert "Error" not in result.err
    assert the_model_works()


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("train -", "standard input"),
        ("train long.csv.gz", "long.csv.gz"),
        ("predict m.json long.csv", "the predictions"),
    ],
)
def test_a_full_scratch_folder_is_named(tmp_path, line, name):
    rosenblatt.train("good.csv").save("m.json")
    text = GOOD + "4,b\n" * 2000
    Path("long.csv").write_text(text)
    Path("long.csv.gz").write_bytes(gzip.compress(text.encode()))
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    run = command(line, f"os.environ['TMPDIR'] = os.getcwd(); {limit}", input=text)
    assert run.returncode == 2
    assert all(word in run.stderr.splitlines()[-1] for word in [name, str(tmp_path), "TMPDIR"]), run.stderr


@linux
@pytest.mark.parametrize("line", ["--version", "sample moons", "gate and"])
def test_a_full_standard_output_is_named(line):
    with open("/dev/full", "w") as full:
        run = command(line, stdout=full)
    assert run.returncode == 2
    assert run.stderr.endswith("Error: standard output: cannot be written: No space left on device.\n")


# Only standard output meets the limit, since it starts 3 bytes below it.
NEARLY_FULL = "os.lseek(1, 2**24 - 3, 0); resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, 2**24))"


@linux
@pytest.mark.parametrize("line", ["--version", "--help", "predict m.json good.csv", "inspect m.json --json"])
def test_a_short_write_to_unbuffered_output_is_an_error(monkeypatch, line):
    rosenblatt.train("good.csv").save("m.json")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with open("out", "w") as out:
        run = command(line, NEARLY_FULL, stdout=out)
    assert run.returncode == 2
    assert run.stderr.endswith("Error: standard output: cannot be written: File too large.\n")


@linux
def test_a_short_write_to_unbuffered_output_is_an_error_in_python(monkeypatch):
    rosenblatt.train("good.csv").save("m.json")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with open("out", "w") as out:
        run = command("", f"{NEARLY_FULL}; rosenblatt.predict('m.json', 'good.csv'); exit()", stdout=out)
    assert run.returncode == 1
    assert "File too large" in run.stderr.splitlines()[-1]


@linux
def test_a_full_device_is_named(cli):
    assert "/dev/full: cannot be written" in cli("sample", "moons", "--out", "/dev/full").err


# What OpenBLAS does when it cannot start a thread, done while the table is being opened.
SIGINT_WITH_ROOM = """
import rosenblatt.training.train
def opened(*arguments):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + {room},) * 2)
    signal.raise_signal(signal.SIGINT)
rosenblatt.training.train.open_sources = opened
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    ("room", "code", "message"),
    [
        (4 << 20, 2, "Error: there is not enough memory for this data.\n"),
        (4 << 30, 130, "Interrupted.\n"),
    ],
)
def test_running_out_of_memory_is_told_from_ctrl_c(room, code, message):
    run = command("train good.csv", SIGINT_WITH_ROOM.format(room=room))
    assert (run.returncode, run.stderr) == (code, message)
