"""An error names an option as its caller would type it."""

import pytest

import rosenblatt


@pytest.mark.parametrize(
    ("call", "keywords", "flags", "in_python", "in_the_command"),
    [
        (
            "train",
            {"epochs": 0},
            "--epochs 0",
            "epochs must be",
            "--epochs must be a whole number from 1 up, not 0.",
        ),
        (
            "train",
            {"model": "x"},
            "--model x",
            "model must be",
            "--model must be 'perceptron', 'neuron', 'kernel', 'network' or",
        ),
        ("train", {"hidden": 3}, "--hidden 3", "model='network'", "--hidden goes only with --model network"),
        (
            "train",
            {"model": "neuron", "max_steps": 0},
            "--model neuron --max-steps 0",
            "max_steps",
            "--max-steps",
        ),
        (
            "train",
            {"model": "kernel", "stream": True},
            "--model kernel --stream",
            "stream=True",
            "--stream trains",
        ),
        (
            "train",
            {"test": "iris", "holdout": 0.5},
            "--test iris --holdout 0.5",
            "test or holdout",
            "--test or",
        ),
        ("train", {"out": "m.csv"}, "--out m.csv", "out='m.csv'", "--out m.csv"),
        ("train", {"gif": "a.png"}, "--gif a.png", "gif='a.png'", "--gif a.png"),
        ("train", {"decimal": "x"}, "--decimal x", "decimal must be", "--decimal must be '.' or ','"),
        ("separable", {"time_limit": -1}, "--time-limit -1", "time_limit", "--time-limit"),
        ("separable", {"plot": "p.png"}, "--plot p.png", "with classes", "with --classes"),
    ],
)
def test_python_gets_a_keyword_and_the_command_a_flag(
    folder, cli, call, keywords, flags, in_python, in_the_command
):
    assert in_the_command in cli(call, "iris", *flags.split()).err
    with pytest.raises(rosenblatt.InputError, match=in_python) as caught:
        getattr(rosenblatt, call)("iris", **keywords)
    assert "--" not in str(caught.value)
