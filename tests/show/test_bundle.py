"""The pages' ES modules, and the bundler that joins them."""

import re
import subprocess

import pytest
from deno import find_deno_bin

from rosenblatt.show.page.bundle import ASSETS, EXPORT, IMPORT, bundle


def test_every_module_is_part_of_a_page():
    scripts = bundle("replay/main.js") + bundle("live/main.js") + bundle("report/main.js")
    for path in ASSETS.rglob("*.js"):
        assert f'modules["{path.relative_to(ASSETS).as_posix()}"] = ' in scripts


def test_every_imported_name_is_exported():
    """In a bundle, a name that is not exported would be undefined, with no error until it is used."""
    for path in ASSETS.rglob("*.js"):
        for bindings, other in IMPORT.findall(path.read_text("utf-8")):
            exported = EXPORT.findall((path.parent / other).read_text("utf-8"))
            if bindings.startswith("{"):
                assert set(bindings.strip("{}").replace(",", " ").split()) <= set(exported), path


def test_every_name_is_imported_or_belongs_to_the_browser():
    """Deno's `no-undef` cannot be told about the browser's globals, so they are allowed here."""
    browser = ["document", "history", "print", "DOMParser", "DOMPoint", "getComputedStyle"]
    browser += ["requestAnimationFrame", "cancelAnimationFrame"]
    command = [find_deno_bin(), "lint", "--no-config", "--rules-include=no-undef", "--compact", ASSETS]
    report = subprocess.run(command, capture_output=True, text=True).stderr
    undefined = set(re.findall(r"(\w+) is not defined", report))
    assert "document" in undefined
    assert undefined <= set(browser)


@pytest.mark.parametrize("command", [["gate", "and"], ["play"]])
def test_a_module_keeps_its_names_to_itself(cli, show, tmp_path, command):
    cli(*command, "--html", path := tmp_path / "a.html")
    names = ["byId", "state", "say", "draw", "readAddress"]
    assert show(path).evaluate(f"[{', '.join(f'typeof {name}' for name in names)}]") == ["undefined"] * 5
