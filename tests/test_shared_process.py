"""Other code in the process uses Numba, HiGHS, Matplotlib and BLAS too. Neither side harms the other."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import highspy
import matplotlib
import matplotlib.style
import numba
import numpy as np
import pytest
from matplotlib.figure import Figure
from threadpoolctl import ThreadpoolController

import rosenblatt
from rosenblatt.engine import blas as strips
from rosenblatt.proof.problem import UndecidedError

X, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def test_numba_compiles_a_function_that_has_no_module():
    rosenblatt.Neuron().fit(X, AND)
    namespace = {}
    exec("def made(x): return x + 1", namespace)  # as SymPy's lambdify does
    assert namespace["made"].__module__ is None
    assert numba.njit(namespace["made"])(1) == 2


def users_solve(threads):
    program = highspy.Highs()
    program.setOptionValue("output_flag", False)
    program.setOptionValue("threads", threads)
    program.addVar(0, 1)
    return program.run() == highspy.HighsStatus.kOk


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("user_first", [True, False])
def test_highs_works_in_either_order(user_first, threads):
    highspy.Highs.resetGlobalScheduler(True)  # as in a new process
    try:
        if user_first:
            assert users_solve(threads)
        assert rosenblatt.integer_weights("0001") == ((1, 1), 2)
        assert users_solve(threads)
    finally:
        highspy.Highs.resetGlobalScheduler(True)


@pytest.mark.parametrize("call", ["setOptionValue", "addVars", "changeColsCost", "addRows"])
def test_a_call_that_highs_refuses_is_reported(monkeypatch, call):
    monkeypatch.setattr(highspy.Highs, call, lambda *_: highspy.HighsStatus.kError)
    with pytest.raises(UndecidedError, match="HiGHS, refused"):
        rosenblatt.integer_weights("0001")


def test_every_core_works_where_blas_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(strips, "_blas", lambda: ThreadpoolController().select(user_api=[]))  # as on macOS
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    all_three = Barrier(3, timeout=10)

    def meet(strip):
        all_three.wait()
        return strip

    rows = np.arange(3 * strips.STRIP)
    with strips.strip_workers() as in_strips:
        assert np.array_equal(in_strips(meet, rows), rows)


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
    from rosenblatt.show.names import Names
    from rosenblatt.show.proof import write_proof

    verdict = rosenblatt.separability(X, [0, 1, 1, 0])
    write_proof(verdict, None, Names.of(None, 2, np.array([0, 1])), np.arange(4), path)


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
