"""Time us and a peer in turn, in one run, so that a busy machine slows both alike."""

import compileall
import os
import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Installing compiled the peers' Python to bytecode. An editable install does not do that for ours.
compileall.compile_dir(Path(find_spec("rosenblatt").origin).parent, quiet=1)


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: Any


@dataclass(frozen=True)
class Comparison:
    case: str
    ours: float  # seconds
    peer: float
    target: float  # the least ratio that passes
    agree: bool = True  # whether both got the same answer, without which speed means nothing
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def verdict(self) -> str:
        return "ANSWERS DIFFER" if not self.agree else "met" if self.ratio >= self.target else "MISSED"


def race(ours: Callable[[], Any], *peers: Callable[[], Any], repeats: int = 3) -> tuple[Timing, Timing]:
    """Our best time, and the best time of the fastest peer."""
    ours()  # loads or compiles the machine code
    our_times, peer_times = [], []
    for _ in range(repeats):
        our_times.append(timed(ours))
        peer_times += [timed(peer) for peer in peers]
    return min(our_times, key=lambda t: t.seconds), min(peer_times, key=lambda t: t.seconds)


def timed(call: Callable[[], Any]) -> Timing:
    start = time.perf_counter()
    result = call()
    return Timing(time.perf_counter() - start, result)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    return (
        f"{processor} ({platform.machine()}), {os.cpu_count()} cores, {platform.system()}; "
        f"Python {platform.python_version()}, {libraries}"
    )


def duration(seconds: float) -> str:
    unit, factor = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def report(comparisons: Sequence[Comparison], peer: str) -> int:
    """Print a Markdown table. Returns the exit status: 0 if every target was met."""
    print(f"| Case | rosenblatt | {peer} | Ratio | Target | Check |\n|---|---|---|---|---|---|")
    for row in comparisons:
        print(
            f"| {row.case} | {duration(row.ours)} | {duration(row.peer)} | {row.ratio:.1f}× "
            f"| {row.target:g}×, {row.verdict} | {row.note} |"
        )
    print(f"\n{hardware()}")
    return int(any(row.verdict != "met" for row in comparisons))
