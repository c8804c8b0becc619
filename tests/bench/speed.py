"""Training speed: beside JAX, over threads, between algorithms, and at odd sizes.

JAX's column appears when POLGRAD_PYTHON (or this Python) can import jax. Each time is a median.
Arguments, such as `beside_jax`, choose among the tables.
"""
import fcntl
import json
import math
import os
import pty
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from unittest.mock import patch

from drive import POLGRAD, Result, last, session, table

PEER = os.path.join(os.path.dirname(__file__), "jax_pg.py")
PLAIN_PG = ("algo pg optimizer=adam eta=0.01 schedule=constant beta1=0.9 beta2=0.999 baseline=mean "
            "gamma=0.99 sigma=1 hidden_gain=1")
FIRST_ROW = f"env Pendulum-v1; {PLAIN_PG} hidden=32 N=16 H=200"
WORKLOADS = [  # task, its name in the peer, hidden, N, H, updates
    ("Pendulum-v1", "pendulum", "32", 16, 200, 2000),
    ("Pendulum-v1", "pendulum", "32", 256, 200, 150),
    ("CartPole-v1", "cartpole", "32", 16, 100, 3000),
    ("MountainCarContinuous-v0", "mountaincar", "64", 24, 1000, 1000),
    ("Pendulum-v1", "pendulum", "64,64", 256, 200, 30),
    ("Pendulum-v1", "pendulum", "256,256", 64, 200, 20),
]


def median(measure: Callable[[], float], repeats: int = 5) -> float:
    return statistics.median(measure() for _ in range(repeats))


def one_rate(commands: str) -> float:
    """Live environment steps a second, in the last command."""
    result = last(commands)
    return float(result["env_steps"] / result["seconds"])


def rate(commands: str) -> float:
    return median(lambda: one_rate(commands))


def rate_over(commands: str, yardstick: str) -> float:
    """The two take turns, since a processor's speed drifts within seconds."""
    return median(lambda: one_rate(commands) / one_rate(yardstick))


def jax(task: str, hidden: str, batch: int, horizon: int, updates: int) -> Result | None:
    """The peer's report, under the better of two sizes for its blocks; None without JAX."""
    arguments = f"--env {task} --hidden {hidden} --N {batch} --H {horizon} --updates {updates}".split()
    if os.environ.get("POLGRAD_ISA") == "avx2":
        arguments.append("--avx2")
    python = os.environ.get("POLGRAD_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import jax"], capture_output=True, check=False).returncode != 0:
        return None
    reports = [json.loads(subprocess.check_output([python, PEER, *arguments, "--chunk", chunk]))
               for chunk in ["1024", "4096"]]
    return max(reports, key=lambda report: report["steps_per_s"])


def beside_jax() -> None:
    for vectors, variables in [("the widest vectors", {}), ("AVX2", {"POLGRAD_ISA": "avx2"})]:
        rows, version = [], "missing"
        for task, name, hidden, batch, horizon, updates in WORKLOADS:
            with patch.dict(os.environ, variables):
                commands = f"env {task}; {PLAIN_PG} hidden={hidden} N={batch} H={horizon}; run {updates}"
                before = rate(commands)
                peer = jax(name, hidden, batch, horizon, updates)
                ours = (before + rate(commands)) / 2  # a processor's speed drifts within seconds
            theirs, version = (peer["steps_per_s"], peer["version"]) if peer else (math.nan, version)
            rows.append([f"{task}, hidden {hidden}, N {batch}, H {horizon}", f"{ours / 1e6:.3g}",
                         f"{theirs / 1e6:.3g}", f"{ours / theirs:.2f}"])
        table(f"PG with Adam and the mean baseline, one core, {vectors}, million live steps a second",
              ["workload", "polgrad", f"JAX {version}", "ratio"], rows)


def of_costly_updates() -> None:
    """Each case is set beside one that differs in the way that the name says."""
    garnet = "env garnet states={} actions=10; algo pg {}; run 1e7steps"
    pendulum = "env Pendulum-v1; algo {} hidden={}; run 1e6steps"
    cases = [("pg on a Garnet of 5000 states, over one of 20", garnet.format(5000, ""), garnet.format(20, "")),
             ("the same at N=10", garnet.format(5000, "N=10"), garnet.format(20, "N=10")),
             ("trpo over pg on Pendulum-v1, hidden 64,64",
              pendulum.format("trpo", "64,64"), pendulum.format("pg", "64,64")),
             ("ppo over pg on Pendulum-v1, hidden 32", pendulum.format("ppo", 32), pendulum.format("pg", 32))]
    table("Costly updates, one core", ["work", "million steps a second", "ratio"],
          ([name, f"{rate(commands) / 1e6:.1f}", f"{rate_over(commands, usual):.2f}"]
           for name, commands, usual in cases))
    bandit = ("env bandit means=random offset=4 noise=1; algo pg N=1 optimizer=plain eta=0.1; "
              "sweep baseline=none,running budget=1000traj seeds=")
    few, many = (median(lambda: session(f"{bandit}{seeds}").seconds) for seeds in (200, 2000))  # noqa: B023
    table("The gradient bandit's figure, one core, whole process", ["seeds", "s", "over 200 seeds"],
          [["2000", f"{many:.2f}", f"{many / few:.1f}"]])


def over_threads() -> None:
    cases = [("one batch of 256", f"{FIRST_ROW} N=256; run 200"),
             ("ten seeds", "env Pendulum-v1; compare pg seeds=10"),
             ("a batch of 16", f"{FIRST_ROW}; run 2000"),
             ("a batch of 40 short episodes", "env cartpole; algo pg N=40 eta=0; run 20000")]

    def speedup(commands: str) -> float:
        return median(lambda: float(last(commands, 1)["seconds"] / last(commands, 2)["seconds"]))
    table("Speed on two threads over speed on one", ["work", "ratio"],
          ([name, f"{speedup(commands):.2f}"] for name, commands in cases))


def between_algorithms() -> None:
    algorithms = ["srvr-pg", "npg", "srvr-npg", "trpo"]
    rows = []
    for task in ["cartpole", "mountaincar", "CartPole-v1", "Acrobot-v1", "Pendulum-v1"]:
        train = f"env {task}; algo {{}}; run 2000traj".format
        rows.append([task, *(f"{rate_over(train('pg'), train(name)):.2f}" for name in algorithms)])
    table("Time per environment step over PG's, with defaults", ["task", *algorithms], rows)


def on_a_terminal(commands: str) -> float:
    """The wall time of a script in the panes, on a terminal of 200x50."""
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "script.plg"), "w", encoding="utf-8") as script:
            script.write(f"{commands}; quit\n")
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        variables = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_STATE_HOME": folder}
        start = time.perf_counter()
        child = subprocess.Popen([POLGRAD, "script.plg"], stdin=terminal, stdout=terminal,
                                 stderr=terminal, cwd=folder, env=variables)
        os.close(terminal)
        try:
            while os.read(screen, 1 << 16):
                pass
        except OSError:  # Linux's way of saying that the other end has closed
            pass
        child.wait()
        os.close(screen)
        return time.perf_counter() - start


def responsiveness() -> None:
    long_run = f"{FIRST_ROW}; run 40000"
    panes = median(lambda: on_a_terminal(long_run) / session(long_run, 2).seconds, 3)
    launch = median(lambda: session("run 1", 2).seconds, 21)
    default = median(lambda: float(last("run", 2)["seconds"]), 21)
    solves = [last(f"env Pendulum-v1; set seed={seed}; run until score>=-200") for seed in range(1, 21)]
    solve = statistics.median(s["seconds"] if s["reached"] else float("inf") for s in solves)
    table("Waiting", ["", "measured"], [
        ["a run in the panes, over the same run in batch", f"{panes:.2f}"],
        ["launch, one update and exit", f"{1e3 * launch:.1f} ms"],
        ["the default run", f"{1e3 * default:.1f} ms"],
        ["Pendulum-v1 to -200, median of 20 seeds", f"{1e3 * solve:.1f} ms"]])


def at_odd_sizes() -> None:
    usual = f"{FIRST_ROW}; run 2000"
    cases = [(change, f"{FIRST_ROW} {change}; run {amount}steps") for change, amount in [
        ("N=1", 5e5), ("N=5", 2e6), ("N=17", 4e6), ("N=100000", 2e7), ("hidden=7", 8e6),
        ("hidden=256,256", 1e5), ("H=5", 4e6), ("H=100000", 6e6)]]
    cases += [(f"{task}, {name}", f"env {task}; algo {name}; run {amount}steps") for task, name, amount in [
        ("Acrobot-v1", "pg", 2e6), ("lqr", "pg", 4e6), ("Taxi-v3", "pg", 2e6), ("Taxi-v3", "npg", 2e6),
        ("CartPole-v1", "ppo", 1e6)]]
    table("Other sizes and tasks, one core", ["work", "speed over the first row's", "peak MB"],
          ([name, f"{rate_over(commands, usual):.3f}", f"{session(commands).megabytes:.0f}"]
           for name, commands in cases))


if __name__ == "__main__":
    for part in [beside_jax, of_costly_updates, over_threads, between_algorithms, responsiveness, at_odd_sizes]:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
