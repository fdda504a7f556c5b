"""A user's Matplotlib style and our saved pictures do not affect each other."""

from concurrent.futures import ThreadPoolExecutor

import matplotlib
import matplotlib.style
import pytest
from matplotlib.figure import Figure

import rosenblatt

X, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
USERS_STYLE = [
    "dark_background",
    {
        "savefig.bbox": "tight",
        "savefig.dpi": 31,
        "savefig.transparent": True,
        "font.family": "serif",
        "font.weight": "bold",
        "font.size": 22,
        "text.usetex": True,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "axes.grid": True,
    },
]


def save_history(path):
    neuron = rosenblatt.Neuron().fit(X, AND)
    neuron.history.save(path)


def save_proof(path):
    rosenblatt.separable("xor", plot=path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("save", "suffix"),
    [*((save_history, suffix) for suffix in ("png", "svg", "pdf", "gif")), (save_proof, "png")],
)
def test_a_saved_file_is_the_same_in_any_style(tmp_path, monkeypatch, save, suffix):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    monkeypatch.setattr("uuid.uuid4", lambda: "salt")  # for the ids in an SVG
    plain, styled = tmp_path / f"plain.{suffix}", tmp_path / f"styled.{suffix}"
    save(plain)
    with matplotlib.style.context(USERS_STYLE):
        before = matplotlib.rcParams.copy()
        save(styled)
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert styled.read_bytes() == plain.read_bytes()


def test_saving_in_threads_keeps_the_users_style(tmp_path):
    with matplotlib.style.context("dark_background"), ThreadPoolExecutor(3) as pool:
        list(pool.map(save_history, [tmp_path / f"{n}.png" for n in range(3)]))
        assert matplotlib.rcParams["text.color"] == "white"
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_plot_boundary_follows_the_users_style():
    with matplotlib.style.context("dark_background"):
        ax = rosenblatt.plot_boundary(rosenblatt.Neuron().fit(X, AND), X, AND, Figure().subplots())
    assert {text.get_color() for text in [ax.xaxis.label, *ax.get_legend().get_texts()]} == {"white"}
