"""Repeats the tables of reuse-npg and npg in polgrad-methods(7), or the tuning behind them.

    reuse.py [TASK…]                  the tables, on seeds that the tuning did not use
    reuse.py tune ALGORITHM [TASK…]   the search, which prints the settings that it chose

Run it in the build folder. The search takes about a minute a task, so `make bench` leaves it out.
"""
import math
import random
import sys

from drive import Result, last, table

Candidate = dict[str, float]

# Where each search starts. It varies the settings that are named here.
REUSE = "eta=0.02 schedule_scale=10 gae_lambda=0.8 critic_lambda=0.95 critic_ridge=0.0003 "
STARTS: dict[str, dict[str, str]] = {
    "reuse-npg": {
        "Pendulum-v1": (REUSE + "gae_lambda=0.5 gamma=0.95 damping=0.004 critic_frequency=3.5 "
                        "max_scale=0.004 window_steps=5000"),
        "Acrobot-v1": (REUSE + "gamma=0.99 damping=0.3 critic_frequency=1.7 max_scale=0.01"),
        "CartPole-v1": (REUSE + "eta=0.03 gae_lambda=0.9 gamma=0.99 damping=1 critic_frequency=1 "
                        "max_scale=0.005 schedule_scale=20"),
        "cartpole": (REUSE + "gamma=0.98 damping=1 critic_frequency=2 max_scale=0.0006 "
                     "schedule_scale=20"),
        "mountaincar": (REUSE + "gamma=0.998 damping=0.3 critic_frequency=1 max_scale=0.002"),
    },
    "npg": {
        "Pendulum-v1": ("N=6 eta=0.08 schedule_scale=10 baseline_memory=5 gae_lambda=0.9 "
                        "gamma=0.97 damping=0.004 max_scale=0.1"),
        "Acrobot-v1": ("N=1 eta=0.16 schedule_scale=1000 baseline_memory=20 gae_lambda=0.7 "
                       "gamma=0.99 damping=0.3 max_scale=0.1"),
        "CartPole-v1": ("N=1 eta=0.02 schedule_scale=100000 baseline_memory=2 gae_lambda=0.95 "
                        "gamma=0.98 damping=0.03 max_scale=0.01"),
        "cartpole": ("N=2 eta=0.16 schedule_scale=100 baseline_memory=20 gae_lambda=0.8 "
                     "gamma=0.97 damping=1 max_scale=0.01"),
        "mountaincar": ("N=1 eta=0.16 schedule_scale=30 baseline_memory=10 gae_lambda=0.7 "
                        "gamma=0.998 damping=3 max_scale=0.1"),
    },
}
# What the search leaves alone, beyond the algorithm's defaults on the task.
FIXED = {
    "Pendulum-v1": "npg:schedule=inverse:baseline=value:gamma_t=on:solver=cg",
    "Acrobot-v1": "npg:schedule=inverse:gamma_t=off:solver=cg",
    "CartPole-v1": "npg:schedule=inverse:baseline=value:gamma_t=on:solver=cg",
    "cartpole": "npg:schedule=inverse:baseline=value:gamma_t=on:solver=sgd",
    "mountaincar": "npg:schedule=inverse:gamma_t=on:solver=cg",
}
RETUNED_NPG = {
    "Pendulum-v1": ("N=4:eta=0.016:schedule_scale=28:baseline_memory=8.6:gae_lambda=0.7:"
                    "gamma=0.98:damping=0.0026:max_scale=0.0028"),
    "Acrobot-v1": ("N=1:eta=0.067:schedule_scale=2600:baseline_memory=29:gae_lambda=0.91:"
                   "gamma=0.999:damping=0.33:max_scale=0.067"),
    "CartPole-v1": ("N=1:eta=0.014:schedule_scale=120000:baseline_memory=2:gae_lambda=0.95:"
                    "gamma=0.992:damping=0.015:max_scale=0.018"),
    "cartpole": ("N=1:eta=0.11:schedule_scale=50:baseline_memory=88:gae_lambda=0.8:"
                 "gamma=0.97:damping=0.13:max_scale=0.015"),
    "mountaincar": ("N=1:eta=0.37:schedule_scale=23:baseline_memory=180:gae_lambda=0.8:"
                    "gamma=0.9993:damping=1.5:max_scale=0.098"),
}
# Tasks where both keep their defaults: what is compared, and after how many trajectories.
OTHERS = [("bandit", "gap", 500), ("corridor", "gap", 500), ("grid", "gap", 500),
          ("garnet", "gap", 1000), ("FrozenLake-v1", "gap", 1000), ("CliffWalking-v1", "gap", 1000),
          ("lqr", "gap", 500), ("lander", "return", 600)]
NEAR_ONE = {"gamma", "gae_lambda", "critic_lambda"}
COUNTS = {"N", "window_steps"}
CANDIDATES, PARENTS, FINALISTS = 72, 4, 6


def vary(parent: Candidate, source: random.Random) -> Candidate:
    """Multiplies about half of the settings, or their distances from 1, by factors near 2."""
    child = {}
    for key, value in parent.items():
        factor = math.exp(source.gauss(0, 0.6)) if source.random() < 0.5 else 1
        if key in NEAR_ONE:
            child[key] = max(1 - float(f"{(1 - value) * factor:.1g}"), 0)
        else:
            child[key] = float(f"{value * factor:.2g}")
        if key in COUNTS:
            child[key] = max(round(child[key]), 1)
    return child


def settings(candidate: Candidate) -> str:
    return ":".join(f"{key}={value:g}" for key, value in candidate.items())


def compare(task: str, item: str, options: str) -> Result:
    row: Result = last(f"env {task}; compare {item} points=1 {options}")["rows"][0]
    return row


def loss(task: str, item: str, budget: float, seeds: str) -> float:
    """One seed in ten that ends below the target is as bad as needing half as many again."""
    row = compare(task, item, f"budget={budget:.0f}traj {seeds}")
    return math.log(row["to_target"] or 2 * budget) + 4 * (1 - float(row["held"] / row["seeds"]))


def tune(algorithm: str, task: str) -> str:
    start = STARTS[algorithm][task]
    budget = 600 if (algorithm, task) == ("npg", "Pendulum-v1") else 150  # of a finalist
    prefix = (FIXED[task] if algorithm == "npg" else algorithm) + ":"
    candidate = {key: float(value) for key, value in (pair.split("=") for pair in start.split())}
    source = random.Random(1)
    tried: list[tuple[float, Candidate]] = []
    for _ in range(CANDIDATES):
        tried.append((loss(task, prefix + settings(candidate), 0.4 * budget,
                           "seeds=8 first_seed=1"), candidate))
        tried.sort(key=lambda pair: pair[0])
        candidate = vary(source.choice(tried[:PARENTS])[1], source)
    finalists = [prefix + settings(candidate) for _, candidate in tried[:FINALISTS]]
    losses = [loss(task, item, budget, "seeds=16 first_seed=9") for item in finalists]

    return min(zip(losses, finalists))[1]


def cells(task: str, item: str) -> list[str]:
    """to_target is sought for up to 1000 trajectories, if 150 were too few for the median seed."""
    row = compare(task, item, "seeds=20 budget=150traj")
    longer = row if row["to_target"] else compare(task, item, "seeds=20 budget=1000traj")
    return [f"{longer['to_target'] or math.inf:g}", str(row["held"])]


def final(task: str, algorithm: str, metric: str, budget: int) -> str:
    by_gap = metric == "gap"
    row = compare(task, algorithm, f"seeds=10 budget={budget}traj {'metric=gap' * by_gap}")
    return f"{row['metric_final' if by_gap else 'final']:.2g}"


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["tune"]:
        for task in arguments[2:] or FIXED:
            print(task, tune(arguments[1], task), flush=True)
        return
    tuned = [task for task in FIXED if not arguments or task in arguments]
    table("Median trajectories to the target, and seeds of 20 that are at it after 150",
          ["task", "reuse-npg", "held", "npg retuned", "held", "npg", "held"],
          [[task, *cells(task, "reuse-npg"), *cells(task, f"{FIXED[task]}:{RETUNED_NPG[task]}"),
            *cells(task, "npg")] for task in tuned])
    table("The mean of 10 seeds after T trajectories",
          ["task", "metric", "T", "reuse-npg", "npg", "npg after 20 T"],
          [[task, metric, str(budget), final(task, "reuse-npg", metric, budget),
            final(task, "npg", metric, budget), final(task, "npg", metric, 20 * budget)]
           for task, metric, budget in OTHERS if not arguments or task in arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
