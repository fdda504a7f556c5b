"""Other code in the process can still use Numba."""

import numba

import rosenblatt

X, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def test_numba_compiles_a_function_that_has_no_module():
    rosenblatt.Neuron().fit(X, AND)
    namespace = {}
    exec("def made(x): return x + 1", namespace)  # as SymPy's lambdify does
    assert namespace["made"].__module__ is None
    assert numba.njit(namespace["made"])(1) == 2
