"""Runs the polgrad binary in the current folder, for the benchmarks that are scripts."""
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

POLGRAD = os.path.abspath("polgrad")
Result = dict[str, Any]


class Session(NamedTuple):
    results: list[Result]
    seconds: float
    megabytes: float


def session(commands: str, threads: int = 1) -> Session:
    """One process in batch: each command's result, the wall time and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = subprocess.Popen([POLGRAD, "--json", "--threads", str(threads), "-c", commands],
                                 stdout=subprocess.PIPE, cwd=folder)
        assert child.stdout is not None
        lines = child.stdout.read().splitlines()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"failed: {commands}")
    return Session([json.loads(line) for line in lines], seconds, usage.ru_maxrss / 1024)


def last(commands: str, threads: int = 1) -> Result:
    return session(commands, threads).results[-1]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(len(line[k]) for line in lines) for k in range(len(header))]
    print(title)
    for line in lines:
        cells = [cell.rjust(width) for cell, width in zip(line, widths)]
        print("  " + "  ".join([line[0].ljust(widths[0]), *cells[1:]]))
    print(flush=True)
