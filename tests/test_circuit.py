import itertools
from fractions import Fraction

import numpy as np
import pytest

from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Layered
from rosenblatt.circuit import Circuit


def on_paper(circuit, fires_at_zero=True):
    """The outputs from the weights alone, in exact fractions."""

    def gate(neuron):
        *weights, bias = (Fraction(str(value)) for value in [*neuron.weights, neuron.bias])
        return lambda row: (
            (s := sum(itertools.compress(weights, row)) + bias) > 0 or (fires_at_zero and s == 0)
        )

    *hidden, output = map(gate, circuit.neurons)
    rows = itertools.product((0, 1), repeat=len(circuit.table.names))
    return [int(output([h(row) for h in hidden] or row)) for row in rows]


def test_every_table_of_three_inputs():
    alone = 0
    for bits in itertools.product((0, 1), repeat=8):
        circuit = Circuit(bits)
        assert circuit.learned
        assert on_paper(circuit) == list(bits)
        assert len(circuit.hidden_neurons) <= 3
        alone += not circuit.hidden_neurons
    assert alone == 104  # the threshold functions of three inputs, OEIS A000609


@pytest.mark.slow
@pytest.mark.parametrize("inputs", range(4, 9))
@pytest.mark.parametrize(
    "learning",
    [{}, {"rate": 0.1, "fires_at_zero": False}, {"rate": 0.3, "init": "random", "order": "sample"}],
    ids=str,
)
def test_random_tables(inputs, learning):
    bits = np.random.default_rng(inputs).integers(0, 2, 2**inputs).tolist()
    circuit = Circuit(bits, **learning)
    assert on_paper(circuit, learning.get("fires_at_zero", True)) == bits
    assert circuit.predict(circuit.table.rows).tolist() == bits
    assert len(circuit.hidden_neurons) <= 2**inputs / 4 + 1


@pytest.mark.slow
@pytest.mark.parametrize("inputs", [2, 3, 8, 10])
def test_parity_takes_a_neuron_for_each_input(inputs):
    circuit = Circuit("xor", inputs)
    assert len(circuit.hidden_neurons) == inputs
    assert on_paper(circuit) == [row.bit_count() % 2 for row in range(2**inputs)]


def test_plans_are_small():
    assert Circuit("a & b | c & d").meanings in (["a ∧ b", "c ∧ d"], ["c ∧ d", "a ∧ b"])
    assert len(Circuit("(a | b) & (c | d) & (e | f)").meanings) == 3
    assert len(Circuit("a ^ b ^ c ^ d ^ (e & 0)").meanings) == 4
    assert len(Circuit([row.bit_count() == 3 for row in range(64)]).meanings) == 2


def test_a_given_start_is_for_the_neurons_that_read_the_inputs():
    circuit = Circuit("xor", init=[1, 1, -0.5])
    assert circuit.learned
    assert circuit.hidden_neurons[0].updates == 0  # it is already OR
    assert Circuit("a & b | ~a & c", init=[1, 1, 1, 0]).learned


def test_a_circuit_cut_short_says_so():
    circuit = Circuit("xor", max_steps=2)
    assert (circuit.learned, circuit.stop_reason) == (False, "max_iter")
    assert circuit.predict(circuit.table.rows).tolist() == on_paper(circuit)


def test_circuits_compose_into_a_full_adder():
    xor, carry = Circuit("xor"), Circuit("majority")
    for a, b, c in itertools.product((0, 1), repeat=3):
        assert 2 * carry(a, b, c) + xor(xor(a, b), c) == a + b + c


def test_the_picture_of_xor_has_both_lines():
    circuit = Circuit("xor")
    assert isinstance(circuit, Layered)
    final = circuit.history.scene(20).panels[0].views[-1]
    assert final.predicted.tolist() == [0, 1, 1, 0]
    for line, neuron in zip(final.regions.guides, circuit.hidden_neurons, strict=True):
        assert line @ neuron.weights + neuron.bias == pytest.approx(0, abs=1e-9)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="at most 10 inputs"):
        Circuit("xor", 11)
    with pytest.raises(InputError, match="2 inputs"):
        Circuit("xor")(1, 0, 1)
