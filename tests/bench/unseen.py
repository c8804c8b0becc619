"""The general defaults on Gymnasium's own tasks: a million steps with nothing set, then `eval greedy`.

Each run takes up to five minutes, so `make bench` leaves it out. Run it in the build folder, on Linux, with
POLGRAD_PYTHON naming a Python that has Gymnasium, Box2D and MuJoCo. Arguments are the IDs of other tasks.
"""
import json
import os
import statistics
import subprocess
import sys
from typing import NamedTuple

from drive import POLGRAD, table

TASKS = ["LunarLander-v3", "LunarLanderContinuous-v3", "Hopper-v5", "HalfCheetah-v5", "Blackjack-v1",
         "Walker2d-v5", "BipedalWalker-v3"]
SEEDS = [1, 2, 3]
EPISODES = {"Blackjack-v1": 100000}


class Outcome(NamedTuple):
    greedy: float
    own_seconds: float
    python_seconds: float


def train(task: str, seed: int) -> Outcome:
    commands = f"env gym:{task} seed={seed}; run 1e6 steps; eval {EPISODES.get(task, 100)} greedy"
    with subprocess.Popen([POLGRAD, "--json", "--threads", "1", "-c", commands],
                          stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        lines = child.stdout.read().splitlines()
        # Until it is reaped, the kernel tells its own time from that of its children.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        with open(f"/proc/{child.pid}/stat", encoding="ascii") as stat:
            ticks = stat.read().rpartition(")")[2].split()[11:15]
    if child.returncode != 0:
        raise SystemExit(f"failed: {commands}")
    seconds = [int(count) / os.sysconf("SC_CLK_TCK") for count in ticks]
    return Outcome(json.loads(lines[-1])["return"], sum(seconds[:2]), sum(seconds[2:]))


def row(task: str) -> list[str]:
    outcomes = [train(task, seed) for seed in SEEDS]
    own = sum(outcome.own_seconds for outcome in outcomes)
    total = own + sum(outcome.python_seconds for outcome in outcomes)
    returns = [outcome.greedy for outcome in outcomes]
    return [task, *(f"{value:.4g}" for value in [*returns, statistics.median(returns)]),
            f"{total / len(SEEDS):.0f}", f"{own / total:.0%}"]


def main() -> None:
    table("The greedy policy's mean return after a million steps",
          ["task", *(f"seed {seed}" for seed in SEEDS), "median", "CPU seconds", "polgrad's share"],
          [row(task) for task in sys.argv[1:] or TASKS])


if __name__ == "__main__":
    main()
