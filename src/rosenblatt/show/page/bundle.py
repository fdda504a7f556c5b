"""A small bundler, which joins a page's ES modules into one script.

A page is a single file that may load nothing, so the browser cannot follow its imports. Each module
becomes a function that runs once, after the modules that it imports, and stores its exports in the one
global, `modules`. Import cycles are refused, and only these forms are understood:

    import { a, b } from "./file.js";        export const a = ...
    import * as Name from "./file.js";       export function b(...
"""

import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
IMPORT = re.compile(r'^import (?:\* as )?(\w+|\{[\w\s,]+\}) from "(.+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:const|function) (\w+))", re.MULTILINE)


@cache
def bundle(entry: str) -> str:
    """The script that runs a module and all that it imports. `entry` is a path below `assets/`."""
    code: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    pending = [entry]
    while pending:
        name = pending.pop()
        if name not in code:
            code[name], imports[name] = _wrap(name)
            pending += imports[name]
    in_order = [code[name] for name in TopologicalSorter(imports).static_order()]
    return "\n".join(['"use strict";', "const modules = {};", *in_order])


def _wrap(name: str) -> tuple[str, list[str]]:
    """A module's code in a scope of its own, and the names of the modules that it imports."""
    imports = []

    def replace_import(match: re.Match[str]) -> str:
        bindings, relative_path = match.groups()
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative_path))
        imports.append(imported)
        return f'const {bindings} = modules["{imported}"];'

    source = IMPORT.sub(replace_import, (ASSETS / name).read_text("utf-8"))
    exports = ", ".join(EXPORT.findall(source))
    body = EXPORT.sub("", source)
    return f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();', imports
