"""The same training through batch, the C library and the Python module, at three lengths.

Each figure is processor time on one thread, as a multiple of the time that the C library takes
for the same updates in one call. It leaves out the start, which has a table of its own.
"""
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from drive import POLGRAD, table

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
import polgrad

LIBRARY = os.path.abspath("tests/bench-library")
SETTINGS = "algo=srvr-npg"  # The default run, which has about 70 updates.
SIZES = (70, 700, 7000)


def children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def library(calls: int, amount: int, *look: str) -> float:
    return float(subprocess.check_output([LIBRARY, SETTINGS, str(calls), str(amount), *look]))


def batch(commands: str, *options: str) -> float:
    """The whole process's time."""
    before = children()
    subprocess.run([POLGRAD, "--threads", "1", *options], input=f"{SETTINGS}\n{commands}",
                   text=True, stdout=subprocess.DEVNULL, check=True)
    return children() - before


def python(work: Callable[[polgrad.Session], object], first: str = "") -> float:
    """Python's time and polgrad's together, after the commands in `first`."""
    with polgrad.Session(threads=1, program=POLGRAD) as lab:
        lab(f"{SETTINGS}\n{first}")
        # This is what clock_getcpuclockid() gives on Linux.
        clock = ~lab._child.process.pid << 3 | 2
        before = time.process_time() + time.clock_gettime(clock)
        work(lab)
        return time.process_time() + time.clock_gettime(clock) - before


def session() -> float:
    before = time.process_time() + children()
    polgrad.Session(threads=1, program=POLGRAD).close()
    return time.process_time() + children() - before


def least(measure: Callable[[], float], repeats: int = 7) -> float:
    return min(measure() for _ in range(repeats))


def ratios(n: int, start: float) -> dict[str, float]:
    whole, single = f"run {n}\n", "run 1\n" * n
    ways: dict[str, Callable[[], float]] = {
        "C, one call": lambda: library(1, n),
        "C, a call for each update": lambda: library(n, 1),
        "C, the same and reading the score and θ": lambda: library(n, 1, "look"),
        "batch, one command": lambda: batch(whole) - start,
        "batch, a command for each update": lambda: batch(single) - start,
        "--json, one command": lambda: batch(whole, "--json") - start,
        "--json, a command for each update": lambda: batch(single, "--json") - start,
        "Python, one call": lambda: python(lambda lab: lab(whole)),
        "Python, replies() with one for each update":
            lambda: python(lambda lab: lab.replies(single)),
        "Python, a call for each update":
            lambda: python(lambda lab: [lab("run 1") for _ in range(n)]),
        "history() of those updates": lambda: python(lambda lab: lab.history(), whole),
        "figure() of their return": lambda: python(lambda lab: lab.figure("return"), whole),
        "save": lambda: python(lambda lab: lab(f"save {n}.workspace"), whole),
        "open": lambda: python(lambda lab: lab(f"open {n}.workspace")),
    }
    seconds = {name: least(way, 7 if n < SIZES[-1] else 1) for name, way in ways.items()}
    return {name: spent / seconds["C, one call"] for name, spent in seconds.items()}


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        start, default = least(lambda: batch("")), least(lambda: library(1, SIZES[0]))
        columns = [ratios(n, start) for n in SIZES]
        table("Interfaces, over the engine's time for the same updates",
              ["", *(f"{n} updates" for n in SIZES)],
              ([name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]))
        table(f"Starting and ending, over the engine's time for {SIZES[0]} updates", ["", "ratio"],
              [["batch", f"{start / default:.2f}"],
               ["Session() and close()", f"{least(session) / default:.2f}"]])


if __name__ == "__main__":
    main()
