"""The built wheel has every file of the package, and works away from the source tree."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from show.conftest import browser, show  # noqa: F401

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    """A folder with the wheel installed in it. The dependencies are those of the tests' own environment."""
    folder = tmp_path_factory.mktemp("site")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", folder, wheel]
    subprocess.run(install, check=True)
    return folder


@pytest.fixture
def run(site, tmp_path):
    """Run a program in an empty folder, with the installed wheel first on its path. Returns its output."""
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}
    return lambda *command: subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")


@pytest.fixture
def command(site, run):
    return lambda *arguments: run(site / "bin" / "rosenblatt", *arguments)


def test_the_wheel_has_every_file_of_the_package(wheel):
    source = ROOT / "src"
    files = [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {path.relative_to(source).as_posix() for path in files}


def test_the_installed_copy_is_the_one_that_runs(site, run, command):
    imported = run(sys.executable, "-c", "import rosenblatt; print(rosenblatt.__file__)")
    assert Path(imported.strip()).is_relative_to(site)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert command("--version").split() == ["rosenblatt", project["version"]]


def test_the_command_trains_a_model_that_predicts(command, tmp_path):
    (tmp_path / "sizes.csv").write_text("x,size\n" + "".join(f"{x},small\n{x + 50},big\n" for x in range(20)))
    (tmp_path / "new.csv").write_text("x\n3\n66\n")
    command("train", "sizes.csv", "--out", "model.json")
    _, first, second = command("predict", "model.json", "new.csv").splitlines()
    assert "small" in first
    assert "big" in second


@pytest.mark.parametrize("arguments", ["gate and", "play"])
def test_a_page_draws_without_errors(command, show, tmp_path, arguments):  # noqa: F811
    command(*arguments.split(), "--html", "page.html")
    assert show(tmp_path / "page.html").locator("svg circle").count() > 0
