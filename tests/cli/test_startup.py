"""What a command loads and compiles before it starts work."""

import os
import subprocess
import sys

import pytest
from tables import MODELS

LIGHT_GATES = ["and", "xor", "xor --circuit", "xor --hidden 2"]


def modules_loaded_by(*arguments):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    code += "from rosenblatt.cli import main; main()"
    run = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    loaded = set(run.stdout.splitlines()[-1].decode().split())
    assert "rosenblatt.cli" in loaded
    return loaded


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "unloaded"),
    [
        ("--help", "numpy"),
        *((f"gate {name}", "sklearn matplotlib polars") for name in LIGHT_GATES),
        ("gate and", "numba"),
    ],
)
def test_a_command_loads_only_what_it_uses(command, unloaded):
    assert not modules_loaded_by(*command.split()) & set(unloaded.split())


@pytest.mark.slow
def test_training_does_not_import_scikit_learn(shop):
    assert "sklearn" not in modules_loaded_by("train", "shop.csv", "--drop", "colour")


@pytest.mark.parametrize("name", ["v1-table.json", "v1-sparse.json", "v1-neuron.json"])
def test_inspecting_a_linear_model_loads_no_heavy_library(name):
    assert not modules_loaded_by("inspect", MODELS / name) & {"polars", "numba", "scipy", "sklearn"}


@pytest.mark.slow
def test_only_the_first_run_says_that_it_is_compiling(tmp_path):
    command, env = (
        [sys.executable, "-m", "rosenblatt", "train", "moons"],
        os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    notes = [subprocess.run(command, env=env, capture_output=True, check=True).stderr for _ in range(2)]
    assert [note.count(b"Compiling") for note in notes] == [1, 0]
