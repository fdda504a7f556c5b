"""Machine code on disk: a bad entry is compiled again, and a stale one is never run."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numba
import pytest
from packaging.requirements import Requirement

import rosenblatt
from rosenblatt.engine import compiler


def double(x):
    return 2 * x


def is_loaded_from_disk(options=compiler.OPTIONS):
    """Start afresh, as a new process would."""
    function = compiler.dispatcher(double, options)
    assert (function(21), function(0.25)) == (42, 0.5)
    return not function.stats.cache_misses


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))  # Numba reads it again when it compiles
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def test_only_the_numba_series_under_test_can_be_installed():
    """The cache uses private names, which any other series may have renamed."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    requirements = map(Requirement, project["project"]["dependencies"])
    (allowed,) = (requirement.specifier for requirement in requirements if requirement.name == "numba")
    major, minor = numba.version_info.short
    versions = [f"{major}.{minor - 1}.9", numba.__version__, f"{major}.{minor + 1}.0", f"{major + 1}.0.0"]
    assert list(allowed.filter(versions)) == [numba.__version__]


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: b"garbage" * 99,
    "one bit": lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_compiled_again_and_heals(folder, damage):
    assert not is_loaded_from_disk()
    for path in folder.rglob("*.nb?"):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]


def test_the_code_for_other_types_is_not_run(folder):
    assert not is_loaded_from_disk()
    shutil.copy(*folder.rglob("*.nbc"))
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]


def test_entries_that_can_be_neither_read_nor_written(folder):
    assert not is_loaded_from_disk()
    for path in list(folder.rglob("*.nb?")):
        path.unlink()
        path.mkdir()
    assert not is_loaded_from_disk()


def test_a_disk_that_fills_up_while_writing(folder):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        loaded = is_loaded_from_disk()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [loaded, is_loaded_from_disk(), is_loaded_from_disk()] == [False, False, True]


def test_a_changed_option_compiles_again(folder):
    assert not is_loaded_from_disk()
    options = compiler.OPTIONS | {"fastmath": False}
    assert [is_loaded_from_disk(options), is_loaded_from_disk(options)] == [False, True]


@pytest.mark.slow
def test_a_changed_helper_in_another_file_compiles_again(tmp_path):
    package = tmp_path / "rosenblatt"
    shutil.copytree(Path(rosenblatt.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    header = "from rosenblatt.engine.jit import Compiled, inlined\n"
    caller = "from rosenblatt.engine.inner import inner\n@Compiled\ndef outer(): return inner()"
    (package / "engine" / "outer.py").write_text(header + caller)
    code = "from rosenblatt.engine.outer import outer; f = outer.machine_code"
    code += "; print(f(), len(f.stats.cache_hits))"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value, hits in [(1, 0), (1, 1), (22, 0)]:
        (package / "engine" / "inner.py").write_text(f"{header}@inlined\ndef inner(): return {value}")
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True)
        assert printed == f"{value} {hits}\n"
