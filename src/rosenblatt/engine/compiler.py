"""Compiling with Numba, and caching the machine code on disk between runs.

Numba's own cache will not do: it loads files unchecked, and notices edits only to the function's own file.
Here an entry that is missing, stale or damaged is compiled again.

This needs private parts of Numba, so `pyproject.toml` allows only the release series that has been tested.
"""

import hashlib
import json
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from numba import types
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps
from numba.extending import intrinsic, overload

from rosenblatt.base.reporter import note

CHECKSUM_BYTES = hashlib.sha256().digest_size
# Reordering sums lets the compiler vectorise them. Full fastmath would also delete the checks for NaN.
# Compiled code here allocates nothing, so it can do without reference counts (_nrt), which cost
# more than a short row does.
OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}

Function = Callable[..., Any]


def dispatcher(function: Function, options: dict[str, Any] = OPTIONS) -> Function | None:
    """The function as Numba compiles it on first use, or None if NUMBA_DISABLE_JIT is set."""
    if numba.config.DISABLE_JIT:
        return None
    compiled: Any = numba.njit(**options)(function)
    # Numba has no public way to give one function a cache, and its settings would affect other code too.
    try:
        compiled._cache = DiskCache(function, options)
    except (RuntimeError, OSError):
        compiled._cache = NoCache()
    return cast(Function, compiled)


def inline(helper: Function, body: Function, dense: bool | None = None, **options: Any) -> None:
    """Inline `body` wherever compiled code calls `helper`. `dense` limits that to dense or to sparse rows."""

    def choose(*arguments: Any) -> Function | None:
        return body if dense is None or dense == isinstance(arguments[0], types.Array) else None

    overload(helper, jit_options={**OPTIONS, "forceinline": True, **options}, strict=False)(choose)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, byte: Any) -> Any:
    """The processor's prefetch instruction, for this byte of the array. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], byte, types.intp)
        address = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [offset])
        read, keep, as_data = (ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, read.type, keep.type, as_data.type])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, read, keep, as_data])

    return types.void(array, byte), generate


class NoCache(NullCache):  # type: ignore[misc]
    """A cache that is always empty. Numba compiles whenever `load_overload` returns None."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        note("Compiling the loop for this kind of run. Later runs of the same kind skip this.")


class DiskCache(NoCache):
    """One file for each set of argument types: a checksum, and then the machine code.

    The checksum also covers all that the code was compiled from, so one comparison finds any bad entry.
    """

    def __init__(self, function: Function, options: dict[str, Any]) -> None:
        self.format = CompileResultCacheImpl(function)  # chooses the folder, or raises RuntimeError
        settings = [sys.version, numba.__version__, numba.config.OPT, numba.config.BOUNDSCHECK, options]
        sources = [self.format.locator.get_source_stamp(), _engine_source()]
        self.origin = (json.dumps(settings, default=sorted) + repr(sources)).encode()

    @property
    def cache_path(self) -> str:
        return str(self.format.locator.get_cache_path())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own cache loads the whole compiler first. Our code can skip that, since it uses no runtime.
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
