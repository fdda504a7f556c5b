"""Refusing a table that will not fit in memory, while there is still memory to say so."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from rosenblatt.base.reporter import option
from rosenblatt.read.table import Origin

PROC, CGROUPS = Path("/proc"), Path("/sys/fs/cgroup")
STREAMING_NEEDS = 32 << 20  # so a smaller need is never refused
RESERVE = 200 << 20  # left free for the compiler and for the current batch
# For each version of control groups: its line in /proc, its folder, and its names for limit, use and cache.
CGROUP_FILES = [
    ("0:", "", "memory.max", "memory.current", "file"),
    (r"\d+:memory", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache"),
]


def require_memory(
    needed: float, origin: Origin, least: int = STREAMING_NEEDS, reserve: int = RESERVE
) -> None:
    """Raise InputError unless `needed` more bytes are free. A need of `least` or less always passes."""
    if needed > least and needed + reserve > (free := free_memory()):
        raise origin.error(
            f"too large for the {max(0, free) / 2**20:,.0f} MB of memory that is free. "
            f"With {option('stream', True)}, `train` learns from files of any size."
        )


def free_memory(proc: Path = PROC, cgroups: Path = CGROUPS) -> float:
    """The bytes free under the tightest limit that Linux shows. Infinite on other systems, which swap."""
    machine = 1024 * _number(proc / "meminfo", "MemAvailable:", math.inf)
    address_space = _number(proc / "self/limits", "Max address space", math.inf)
    mapped = 1024 * _number(proc / "self/status", "VmSize:", 0)
    return min(machine, address_space - mapped, *_free_in_cgroups(proc, cgroups))


def _free_in_cgroups(proc: Path, cgroups: Path) -> Iterator[float]:
    for line, mount, limit, used, cache in CGROUP_FILES:
        for ours in re.findall(f"^{line}:/(.*)", _text(proc / "self/cgroup"), re.MULTILINE):
            for group in (Path(ours), *Path(ours).parents):
                folder = cgroups / mount / group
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
