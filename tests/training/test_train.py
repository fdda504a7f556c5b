"""`rosenblatt.train` does all that the command does."""

import inspect
import json
import warnings
from pathlib import Path

import pandas as pd
import pytest
import typer
from tables import GOOD, noisy

import rosenblatt
from rosenblatt.cli import app
from rosenblatt.model.kinds import KINDS
from rosenblatt.read.options import KEYWORDS


def test_a_number_that_names_a_column_means_that_column():
    frame = pd.DataFrame([[0, 0, "no"], [0, 1, "no"], [1, 0, "no"], [1, 1, "yes"]])
    assert rosenblatt.train(frame, label=2).classes == ["no", "yes"]
    assert list(rosenblatt.train(frame, label=2, features=None, drop=0).weights()["yes"]) == ["1", "(bias)"]


@pytest.mark.parametrize(
    "slip", [{"label": [0, 0, 0, 1]}, {"epochs": 2.5}, {"holdout": "0.2"}, {"seed": None}]
)
def test_a_wrong_type_is_an_input_error(and_gate, slip):
    with pytest.raises(rosenblatt.InputError):
        rosenblatt.train("and.csv", **slip)


def test_python_saves_the_same_file_as_the_command(shop):
    rosenblatt.train("shop.csv").save("python.json")
    assert Path("python.json").read_bytes() == Path("m.json").read_bytes()
    saved = json.loads(Path("m.json").read_bytes())
    assert (saved["version"], saved["classes"]) == (3, ["fast", "slow", "soon"])
    assert saved["features"] == ["year", "price", "colour = blue", "colour = red"]


@pytest.mark.parametrize("name", ["train", "separable"])
def test_python_takes_every_option_of_the_command(name):
    flags = {parameter.name for parameter in typer.main.get_command(app).commands[name].params}
    keywords = {*inspect.signature(getattr(rosenblatt, name)).parameters, *KEYWORDS}
    if name == "train":
        keywords |= {setting for kind in KINDS.values() for setting in kind.settings}
    assert flags - keywords == {"json"}


@pytest.mark.slow
def test_several_files_a_test_and_every_output(folder, cli):
    for seed, name in enumerate(["a.csv", "b.csv", "test.csv"]):
        noisy(40, seed=seed).write_csv(name)
    suffixes = {"out": "json", "gif": "gif", "html": "html", "plot": "png"}
    outputs = {name: f"python.{suffix}" for name, suffix in suffixes.items()}
    model = rosenblatt.train(["a.csv", Path("b.csv")], test="test.csv", epochs=1, **outputs)
    flags = [f"--{name}=command.{suffix}" for name, suffix in suffixes.items()]
    printed = cli("train", "a.csv", "b.csv", "--test", "test.csv", "--epochs", 1, "--json", *flags).json
    assert (model.training | {"classes": ["0", "1"]}).items() <= printed.items()
    assert (model.training["rows"], model.test_scores.rows) == (80, 40)
    for suffix in suffixes.values():
        assert Path(f"python.{suffix}").read_bytes() == Path(f"command.{suffix}").read_bytes(), suffix


def test_a_frame_is_tested_on_a_frame():
    test = noisy(200, seed=1)
    model = rosenblatt.train(noisy(300), test=test)
    assert model.train_scores.rows == 300
    assert model.training["test_accuracy"] == (model.predict(test) == test["label"].to_numpy()).mean()


def test_steps_keeps_the_history(and_gate, cli):
    listed = cli("train", "and.csv", "--model", "neuron", "--steps", "--json").json["steps"]
    history = rosenblatt.train("and.csv", model="neuron", steps=True).history
    assert [step.after.weights[0].tolist() for step in history] == [step["weights"] for step in listed]
    assert listed[-1]["weights"] == [2, 1]
    assert rosenblatt.train("and.csv", model="neuron").history is None


def test_the_diagnosis_is_the_commands(folder, cli):
    Path("xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    diagnosis = rosenblatt.train("xor.csv", diagnose=True).diagnosis
    assert (diagnosis.separable, diagnosis.witness) == (False, {0: [0, 3], 1: [1, 2]})
    assert diagnosis.sentence.replace("model='auto'", "--model auto") in cli("train", "xor.csv").out
    assert rosenblatt.train("xor.csv").diagnosis is None


def test_a_failure_after_training_leaves_the_model_on_the_error(folder):
    Path("good.csv").write_text(GOOD)
    with pytest.raises(rosenblatt.InputError, match="infinite") as caught:
        rosenblatt.train("good.csv", test={"width": [float("inf")], "kind": ["a"]}, out="m.json")
    assert caught.value.model.predict("good.csv").tolist() == list("aabb")
    assert rosenblatt.load("m.json").weights() == caught.value.model.weights()


@pytest.mark.parametrize("name", ["train", "separable"])
@pytest.mark.parametrize(
    ("extra", "words"), [("3,7,\n", "no label"), ("oops,7,a\n", "missing"), ("", "Left out as constant")]
)
def test_python_warns_of_what_the_command_notes(folder, cli, name, extra, words):
    Path("d.csv").write_text(
        "x,same,y\n" + "".join(f"{n % 9},7,{'ab'[n % 9 > 4]}\n" for n in range(60)) + extra
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        getattr(rosenblatt, name)("d.csv")
    warned = {str(warning.message) for warning in caught}
    assert any(words in text for text in warned)
    assert warned <= set(cli(name, "d.csv").err.splitlines())
