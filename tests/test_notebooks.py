"""What a learner does in a notebook, and the notebooks in examples/."""

import ast
import json
import pickle
from html import unescape
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from show.conftest import browser, show  # noqa: F401
from sklearn import datasets
from sklearn.metrics import accuracy_score, log_loss

import rosenblatt
from rosenblatt import Circuit, InputError, Neuron, Perceptron, SigmoidNetwork

EXAMPLES = Path(__file__).parent.parent / "examples"
NOTEBOOKS = ["perceptron.ipynb", "perceptron.ja.ipynb"]
G, AND, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1], [0, 1, 1, 0]


def code_cells(name):
    cells = json.loads((EXAMPLES / name).read_text("utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Glyph", "ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_notebook_runs_and_what_it_says_is_so(name, folder):
    plt.switch_backend("agg")
    names = {}
    for cell in code_cells(name):
        assert (cell["outputs"], cell["execution_count"]) == ([], None)
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(ast.unparse(statements), names)
        if isinstance(last, ast.Expr):  # A notebook shows the last value, as HTML if it can.
            value = eval(ast.unparse(last), names)
            assert getattr(value, "_repr_html_", value.__repr__)()
        else:
            exec(ast.unparse(last), names)
        for number in plt.get_fignums():
            plt.figure(number).canvas.draw()
        plt.close("all")
    assert (names["AND"].learned, names["OR"].learned, names["clusters"].learned) == (True, True, True)
    assert (names["AND"].updates, names["alone"].stop_reason) == (11, "cycle")
    assert names["network"].predict(G).tolist() == XOR
    low, first, second, high = names["network"].hidden_outputs(G).round().tolist()
    assert low != first == second != high
    assert 0.85 < names["reader"].score(names["images"][1400:], names["digits"][1400:]) < 0.95


@pytest.mark.parametrize("name", ["iris", "breast-cancer", "digits"])
def test_a_sample_gives_scikit_learns_arrays(name):
    theirs, (X, y) = getattr(datasets, f"load_{name.replace('-', '_')}")(), rosenblatt.sample(name)
    assert (X.dtype, X.tolist()) == (np.float64, theirs.data.tolist())
    assert y.tolist() == theirs.target_names[theirs.target].tolist()


def test_a_sample_is_what_the_command_writes(cli):
    X, y = rosenblatt.sample("moons", seed=3)
    written = cli("sample", "moons", "--seed", 3, "--json").json
    assert [*X.T.tolist(), y.tolist()] == list(written.values())


@pytest.mark.parametrize(("name", "seed"), [("digit", 0), (None, 0), ("xor", -1), ("xor", 0.5)])
def test_a_bad_sample_is_refused(name, seed):
    with pytest.raises(InputError, match="must be"):
        rosenblatt.sample(name, seed)


def test_a_neurons_score_is_its_accuracy():
    X, y = rosenblatt.sample("moons")
    labels = np.array(["upper", "lower"])[y]
    neuron = Neuron(max_steps=500).fit(X, labels)
    assert neuron.score(X, labels) == neuron.score(X, labels[:, None]) < 1
    assert neuron.score(X, labels) == accuracy_score(labels, neuron.predict(X))
    with pytest.raises(InputError, match="200 rows"):
        neuron.score(X, labels[:1])


def test_a_neurons_mistakes_are_those_of_a_naive_loop():
    weights, mistakes = np.zeros(3), []
    while mistakes[-1:] != [0]:
        mistakes.append(0)
        for x, t in zip(np.c_[G, np.ones(4)], AND, strict=True):
            error = t - int(weights @ x >= 0)
            weights += error * x
            mistakes[-1] += abs(error)
    assert Neuron().fit(G, AND).mistakes == mistakes


@pytest.mark.parametrize(
    "index", [0, 7, -1, -8, np.int64(3), *np.s_[:, :3, -3:, 2:9:3, ::-1, 9:2:-2, 5:5, 90:]]
)
def test_a_history_is_indexed_as_the_list_of_its_steps(index):
    history = Neuron(order="shuffle").fit(G, AND).history
    assert repr(history[index]) == repr(list(history)[index])


def test_a_history_has_ends():
    history = Neuron().fit(G, AND).history
    assert [step.number for step in reversed(history)] == list(range(24, 0, -1))
    for index in (24, -25):
        with pytest.raises(IndexError, match="24 steps"):
            history[index]


def test_a_historys_frame_is_its_csv(tmp_path):
    several = Perceptron(max_iter=3, tol=None, multiclass="joint", record=True).fit(
        *rosenblatt.sample("iris")
    )
    for history in (Neuron(rate=0.1).fit(G, AND).history, several.history_):
        history.save(tmp_path / "steps.csv")
        assert history.to_frame().equals(pl.read_csv(tmp_path / "steps.csv"))


def test_a_frame_keeps_inputs_whose_names_clash_or_look_like_formulas():
    frame = Neuron().fit(G, AND, ["=a", "b"]).history.to_frame()
    assert frame.select("=a", "b*", "b").row(-1) == (1, 1, -3)


def test_a_networks_hidden_outputs_feed_its_scores():
    network = SigmoidNetwork().fit(G, XOR)
    hidden = network.hidden_outputs(G)
    assert hidden == pytest.approx(expit(G @ network.coefs_[0] + network.intercepts_[0]))
    assert (hidden @ network.coefs_[1] + network.intercepts_[1])[:, 0] == pytest.approx(
        network.decision_function(G)
    )
    for rows in ([[0, np.nan]], [[0, 1, 1]]):
        with pytest.raises(ValueError, match=r"NaN|3 features"):
            network.hidden_outputs(rows)


def test_a_networks_loss_curve_has_every_epoch_and_ends_at_its_loss():
    network = SigmoidNetwork().fit(G, XOR)
    penalty = 1e-4 / 2 * sum((weights**2).sum() for weights in network.coefs_)
    assert len(network.loss_curve_) == network.n_iter_
    assert network.loss_curve_[-1] == pytest.approx(
        log_loss(XOR, expit(network.decision_function(G))) + penalty, abs=0.02
    )


def test_a_circuit_shows_each_neuron_and_says_if_it_failed():
    circuit = Circuit("xor")
    shown = circuit._repr_html_()
    for text in (*circuit.meanings, *(neuron.equation for neuron in circuit.neurons)):
        assert text in unescape(shown)
    assert "Not learnt" not in shown
    assert "Not learnt" in Circuit("xor", max_steps=2)._repr_html_()
    assert "a &amp; b" in Circuit("a & b")._repr_html_()


def test_play_still_returns_a_path(tmp_path):
    page = rosenblatt.play(html=tmp_path / "a.html")
    assert isinstance(page, Path)
    assert page == tmp_path / "a.html" == pickle.loads(pickle.dumps(page))
    assert page.parent._repr_html_() is None


def test_the_live_page_works_in_a_notebooks_sandbox(show, tmp_path):  # noqa: F811
    (tmp_path / "notebook.html").write_text(
        "<meta charset=utf-8>" + rosenblatt.play(html=tmp_path / "a.html")._repr_html_(), "utf-8"
    )
    live = show(tmp_path / "notebook.html").frame_locator("iframe")
    picture = live.get_by_role("application")
    before = picture.inner_html()
    picture.click(position={"x": 150, "y": 150})
    assert picture.inner_html() != before
