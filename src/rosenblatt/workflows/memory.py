"""Refusing a table that will not fit in memory, while there is still memory to say so."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from rosenblatt.base.report import option
from rosenblatt.read.table import Origin

PROC, CGROUPS = Path("/proc"), Path("/sys/fs/cgroup")
# A need below this is no more than streaming would have.
SMALL = 32 << 20
# Left free for the compiler and for the batch in hand.
RESERVE = 200 << 20
# For each version of control groups: its line in /proc, its folder, and its names for limit, use and cache.
CGROUP_FILES = [
    ("0:", "", "memory.max", "memory.current", "file"),
    (r"\d+:memory", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache"),
]


def require_memory(needed: float, origin: Origin) -> None:
    """`needed` is in bytes, on top of what is in use."""
    if needed > SMALL and needed + RESERVE > (free := free_memory()):
        raise origin.error(
            f"too large for the {max(0, free) / 2**20:,.0f} MB of memory that is free. "
            f"With {option('stream', True)}, `train` learns from files of any size."
        )


def free_memory() -> float:
    """The tightest of the limits that Linux shows. On other systems, which swap, it is infinite."""
    machine = 1024 * _number(PROC / "meminfo", "MemAvailable:", math.inf)
    address_space = _number(PROC / "self/limits", "Max address space", math.inf)
    mapped = 1024 * _number(PROC / "self/status", "VmSize:", 0)
    return min(machine, address_space - mapped, *_free_in_cgroups())


def _free_in_cgroups() -> Iterator[float]:
    for line, mount, limit, used, cache in CGROUP_FILES:
        for ours in re.findall(f"^{line}:/(.*)", _text(PROC / "self/cgroup"), re.MULTILINE):
            for group in (Path(ours), *Path(ours).parents):
                folder = CGROUPS / mount / group
                # Cached files count as use, but give way when the room is wanted.
                taken = _number(folder / used, "", 0) - _number(folder / "memory.stat", cache, 0)
                yield _number(folder / limit, "", math.inf) - taken


def _number(path: Path, name: str, otherwise: float) -> float:
    found = re.search(rf"^{name}\s*(\d+)", _text(path), re.MULTILINE)
    return int(found[1]) if found else otherwise


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
