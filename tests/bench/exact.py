"""Tasks with a model: the cost of the truth, and how well the defaults learn.

numpy's row appears when POLGRAD_PYTHON (or this Python) can import it.
"""
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from drive import POLGRAD, session, table

PEER = os.path.join(os.path.dirname(__file__), "numpy_exact.py")
ALGORITHMS = ["pg", "npg", "srvr-pg", "srvr-npg"]
TASKS = ["bandit", "corridor", "twostate", "chain", "garnet", "grid", "FrozenLake-v1",
         "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v3", "lqr"]
HELD_OUT = range(201, 211)  # the defaults were tuned on lower seeds


def exact_step(task: str, updates: int) -> tuple[float, float]:
    """Seconds for an update of exact NPG, which finds J, ∇J and w*; and the process's megabytes."""
    runs = [session(f"env {task}; algo npg estimator=exact gamma=0.99 eta=0.001; run {updates}")
            for _ in range(3)]
    seconds = statistics.median(run.results[-1]["seconds"] for run in runs)
    return seconds / updates, runs[0].megabytes


def beside_numpy() -> None:
    ours = exact_step("Taxi-v3", 2000)[0]
    peer = subprocess.run([os.environ.get("POLGRAD_PYTHON", sys.executable), PEER], check=False,
                          capture_output=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    rows = [["polgrad: J, ∇J and w*", f"{ours * 1e3:.3f}", "1"]]
    if peer.returncode == 0:
        theirs = float(peer.stdout)
        rows.append(["numpy: w* alone", f"{theirs * 1e3:.3f}", f"{theirs / ours:.0f}"])
    table("Taxi-v3, one core", ["", "ms", "ratio"], rows)


def open_map(rows: int, columns: int) -> str:
    cells = "\n".join(["." * columns] * rows)
    return f"S{cells[1:-1]}G\n"


def maze(side: int) -> str:
    """Corridors dug depth first, so that one long path leads from corner to corner."""
    draw = random.Random(1)
    cells = [["#"] * side for _ in range(side)]
    path = [(0, 0)]
    while path:
        y, x = path[-1]
        cells[y][x] = "."
        ways = [(v, u) for v, u in [(y, x + 2), (y + 2, x), (y, x - 2), (y - 2, x)]
                if 0 <= v < side and 0 <= u < side and cells[v][u] == "#"]
        if ways:
            path.append(draw.choice(ways))
            cells[(y + path[-1][0]) // 2][(x + path[-1][1]) // 2] = "."
        else:
            path.pop()
    cells[0][0], cells[-1][-1] = "S", "G"
    return "\n".join("".join(row) for row in cells)


def transitions(states: int) -> str:
    """A random MDP in Cassandra's format, with a statement for each transition."""
    draw = random.Random(1)
    return f"discount: 0.95\nstates: {states}\nactions: 2\n" + "".join(
        f"T: {a} : {s} : {to} 0.5\nR: {a} : {s} : {to} {draw.random():.4f}\n"
        for s in range(states) for a in range(2) for to in draw.sample(range(states), 2))


def growth() -> None:
    """Each row is one process on a task and on a larger one, with the sizes in states."""
    with tempfile.TemporaryDirectory() as folder:
        def saved(name: str, text: str) -> str:
            path = Path(folder, name)
            path.write_text(text, encoding="ascii")
            return str(path)

        maps = {side ** 2: saved(f"{side}.grid", open_map(side, side)) for side in (130, 300)}
        mazes = {side ** 2: saved(f"maze{side}.grid", maze(side)) for side in (129, 299)}
        lines = {n: saved(f"line{n}.grid", open_map(1, n)) for n in (20000, 200000)}
        small = {side ** 2: saved(f"{side}.grid", open_map(side, side)) for side in (30, 95)}
        files = {n: saved(f"{n}.mdp", transitions(n)) for n in (10000, 100000)}
        garnet = {n: f"garnet states={n}" for n in (5000, 50000)}
        cases = [
            ("Open map, 130x130 and 300x300", maps, "gamma=1; status"),
            ("The same", maps, "slip=0.2 step_reward=-1 gamma=1; status"),
            ("Maze", mazes, "gamma=0.9999; status"),
            ("Corridor", lines, "slip=0.2 gamma=0.99; status"),
            ("Open map", small, "policy=log-linear gamma=0.999 H=100; truth"),
            ("Garnet", garnet, "actions=2 branching=1 gamma=0.9999; status"),
            ("Garnet", garnet, "features=50; truth"),
            ("MDP file", files, "gamma=0.95; status")]
        rows = []
        for name, tasks, rest in cases:
            few, many = tasks
            first, second = (min((session(f"env {task} {rest}") for _ in range(3)),
                                 key=lambda run: run.seconds) for task in tasks.values())
            rows.append([f"{name}: {rest}", str(many), f"{many / few:.1f}",
                         f"{second.seconds:.2f}", f"{second.seconds / first.seconds:.1f}",
                         f"{second.megabytes:.0f}"])
    table("How the truth's cost grows: the larger of two tasks, and its ratios to the smaller",
          ["task", "states", "ratio", "s", "ratio", "MB"], rows)


def garnets() -> None:
    sizes = [5000, 50000]
    costs = [exact_step(f"garnet states={states} actions=10 branching=5", 20) for states in sizes]
    table("An exact step on a Garnet with 10 actions and branching 5, γ = 0.99",
          ["states", "ms", "ratio", "MB", "ratio"],
          [[str(states), f"{seconds * 1e3:.1f}", f"{seconds / costs[0][0]:.1f}",
            f"{megabytes:.0f}", f"{megabytes / costs[0][1]:.1f}"]
           for states, (seconds, megabytes) in zip(sizes, costs)])
    start = time.perf_counter()
    refusal = subprocess.run([POLGRAD, "-c", "env garnet states=1e6 actions=10 branching=5"],
                             capture_output=True, text=True, check=False)
    print(f"Past the limit, in {(time.perf_counter() - start) * 1e3:.0f} ms: {refusal.stderr}")


def share_left(task: str, algorithm: str) -> str:
    results = session("".join(f"env {task}; algo {algorithm} seed={seed}; status; run;"
                              for seed in HELD_OUT)).results
    shares = [100 * end["gap"] / start["gap"] for start, end in zip(results[2::4], results[3::4])]
    return f"{statistics.median(shares):.1f} ({max(shares):.1f})"


if __name__ == "__main__":
    beside_numpy()
    garnets()
    growth()
    table("Per cent of the first gap left after a plain run: median (worst) of 10 seeds",
          ["task", *ALGORITHMS],
          [[task, *(share_left(task, algorithm) for algorithm in ALGORITHMS)] for task in TASKS])
