"""Trajectories to the target with the defaults, on seeds that no tuning used."""
from drive import Result, last, table

SEEDS = "seeds=20 first_seed=7000001"
ALGORITHMS = ["srvr-npg", "npg", "srvr-pg", "pg", "trpo", "ppo", "svrpg", "storm-pg", "page-pg"]
TASKS = ["cartpole", "mountaincar", "CartPole-v1", "Acrobot-v1", "Pendulum-v1", "MountainCarContinuous-v0"]


def cell(row: Result) -> str:
    cost = "never" if row["to_target"] is None else f"{row['to_target']:.0f}"
    return f"{cost} ({row['reached']}, {row['held']})"


def main() -> None:
    table("Median trajectories to the target (of 20 seeds: reached it, held it at the end)",
          ["algorithm", *TASKS],
          ([name, *(cell(last(f"env {task}; compare {name} {SEEDS}", 2)["rows"][0]) for task in TASKS)]
           for name in ALGORITHMS))


if __name__ == "__main__":
    main()
