"""What the speed benchmarks share: clocks for calls and for whole commands. Needs Linux."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

INKDEX = Path(sys.executable).with_name("inkdex")


def milliseconds(work: Callable, inputs: Iterable) -> float:
    """The median over the inputs, of which the first only warms up."""
    times = []
    for given in inputs:
        began = time.perf_counter()
        work(given)
        times.append(time.perf_counter() - began)
    return 1e3 * statistics.median(times[1:])


def seconds(*command: object, cores: str = "0,1", runs: int = 1) -> float:
    """The median wall time of a command."""
    pinned, times = ["taskset", "-c", cores, *map(str, command)], []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run(pinned, capture_output=True, check=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def seconds_and_memory(*command: object) -> tuple[float, float]:
    """Wall time, and the most gigabytes resident in the command and its workers together."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as running:
        while running.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [running, *running.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.05)
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, running.args)
    return time.perf_counter() - began, peak / 1e9


def print_table(title: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"\n| {title} |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        cells = (column.get(name) for column in columns.values())
        texts = ("" if v is None else f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in cells)
        print(f"| {name} |", " | ".join(texts), "|", flush=True)
