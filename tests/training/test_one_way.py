"""What holds for every call that trains or uses a model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tables import GOOD, noisy, write

import rosenblatt
from rosenblatt import InputError


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_batch_is_predicted_by_one_model_while_another_thread_trains():
    model = rosenblatt.train({"town": ["a", "b"] * 20, "kind": ["x", "y"] * 20})
    rows = {"town": ["a", "b"] * 500}

    def learn():
        for number in range(25):  # Each call adds a feature.
            model.partial_fit({"town": [f"new {number}", "a"], "kind": ["y", "x"]})

    with ThreadPoolExecutor(1) as thread:
        learning = thread.submit(learn)
        while not learning.done():
            assert model.predict(rows).tolist() == ["x", "y"] * 500
            assert len(model.explain(rows)) == model.evaluate(rows | {"kind": ["x"] * 1000}).rows
        learning.result()


def test_numpy_scalars_are_taken_as_numbers(tmp_path):
    options = {"seed": 3, "epochs": 4, "folds": 2}
    model = rosenblatt.train("iris", **{name: np.int64(value) for name, value in options.items()})
    assert model.weights() == rosenblatt.train("iris", **options).weights()
    model.partial_fit("iris", seed=np.uint8(1)).save(tmp_path / "m.json")
    assert rosenblatt.train("moons", holdout=np.float32(0.5), seed=np.int32(1)).test_scores.rows > 0


@pytest.mark.parametrize("switch", ["live", "every_column", "sizes"])
def test_internal_switches_are_not_options(switch):
    model = rosenblatt.train("iris")
    for call in rosenblatt.train, model.predict, model.evaluate, model.partial_fit:
        with pytest.raises(InputError, match=f"no option '{switch}'"):
            call("iris", **{switch: "banana"})
    with pytest.raises(InputError, match=f"no option '{switch}'"):
        rosenblatt.predict(model, "iris", **{switch: "banana"})


def test_the_neuron_refuses_a_categorical_column(folder):
    (folder / "t.csv").write_text(GOOD)
    with pytest.raises(InputError, match="takes only numbers, so 'width' cannot be categorical"):
        rosenblatt.train("t.csv", model="neuron", categorical="width")


@pytest.mark.parametrize("suffix", [".csv", ".svm", ".parquet"])
def test_several_files_are_predicted_and_evaluated_as_one(folder, cli, suffix):
    frame = noisy(300)
    whole = write(frame, folder / f"whole{suffix}")
    parts = [write(frame[:100], folder / f"a{suffix}"), write(frame[100:], folder / f"b{suffix}")]
    model = rosenblatt.train(whole, test=parts, out="m.json")
    assert model.predict(parts).tolist() == model.predict(whole).tolist()
    assert model.test_scores.confusion.tolist() == model.evaluate(whole).confusion.tolist()
    assert cli("predict", "m.json", *parts).out == cli("predict", "m.json", whole).out
    assert cli("evaluate", "m.json", *parts, "--json").json["rows"] == 300
    assert cli("predict", "m.json", *parts, "--out", parts[1]).code == 2


def test_each_of_several_files_is_matched_by_name(folder, cli):
    (folder / "a.csv").write_text("id,width,kind\nA,1,a\nB,4,b\n")
    (folder / "b.csv").write_text("Width;id\n3,9;C\n")
    rosenblatt.train("a.csv", drop="id", out="m.json")
    assert cli("predict", "m.json", "a.csv", "b.csv", "--keep", "id").out == "id,prediction\nA,a\nB,b\nC,b\n"
    assert "b.csv: it lacks the column 'kind'" in cli("evaluate", "m.json", "a.csv", "b.csv").err
