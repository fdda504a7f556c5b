"""Machine code kept on disk between runs. An entry that is missing, stale or damaged is compiled again.

Numba's own files will not do: it loads them unchecked, and notices edits only to the function's own file.
"""

import hashlib
import json
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from rosenblatt.base.report import note

CHECKSUM_BYTES = hashlib.sha256().digest_size


class NoCache(NullCache):  # type: ignore[misc]
    """Numba asks a function's cache for machine code, and compiles if it gets None."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        note("Compiling the loop for this machine. Later runs skip this.")


class DiskCache(NoCache):
    """One file for each set of argument types: a checksum, and then the machine code.

    The checksum also covers all that the code was compiled from, so one comparison finds any bad entry.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.format = CompileResultCacheImpl(function)  # chooses the folder, or raises RuntimeError
        settings = [sys.version, numba.__version__, numba.config.OPT, numba.config.BOUNDSCHECK, options]
        sources = [self.format.locator.get_source_stamp(), _engine_source()]
        self.origin = (json.dumps(settings, default=sorted) + repr(sources)).encode()

    @property
    def cache_path(self) -> str:
        return str(self.format.locator.get_cache_path())

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        with suppress(OSError):
            entry = path.read_bytes()
            checksum, code = entry[:CHECKSUM_BYTES], entry[CHECKSUM_BYTES:]
            if checksum == self._checksum(path, code):
                return self.format.rebuild(context, pickle.loads(code))
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        if self.format.check_cachable(result):
            path, code = self._path(signature, result.codegen), dumps(self.format.reduce(result))
            with suppress(OSError):  # a half-written entry fails its checksum
                self.format.locator.ensure_cache_path()
                path.unlink(missing_ok=True)  # it may be read-only, or another user's
                path.write_bytes(self._checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        types_and_processor = repr((signature, codegen.magic_tuple())).encode()
        name = hashlib.sha256(types_and_processor).hexdigest()[:16]
        return Path(self.cache_path, f"{self.format.filename_base}.{name}.nbc")

    def _checksum(self, path: Path, code: bytes) -> bytes:
        return hashlib.sha256(self.origin + path.name.encode() + code).digest()


@cache
def _engine_source() -> bytes:
    """A hash of every file of the engine, since compiled code may take a helper or a constant from any."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).digest()
