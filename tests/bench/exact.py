"""Tasks with a model: the cost of the truth, and how well the defaults learn.

numpy's row appears when POLGRAD_PYTHON (or this Python) can import it.
"""
import os
import statistics
import subprocess
import sys
import time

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
    table("Per cent of the first gap left after a plain run: median (worst) of 10 seeds",
          ["task", *ALGORITHMS],
          [[task, *(share_left(task, algorithm) for algorithm in ALGORITHMS)] for task in TASKS])
