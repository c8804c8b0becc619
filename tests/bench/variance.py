"""What `variance` costs beside training, and whether its memory grows with `samples`."""
from drive import session, table

FOUR = "variance reinforce gpomdp gpomdp+linear gpomdp+value"
REPEATS = 20


def seconds_each(setup: str, command: str) -> float:
    """The least of three tries, less the setup."""
    def least(script: str) -> float:
        return min(session(script).seconds for _ in range(3))
    return (least(setup + f"; {command}" * REPEATS) - least(setup)) / REPEATS


def cost(algorithm: str, warm_up: int) -> list[str]:
    """η = 0 keeps training's trajectories as long as those of `variance`."""
    setup = f"env cartpole; algo {algorithm}" + (f"; run {warm_up} traj" if warm_up else "")
    setup += "; set eta=0"
    training = seconds_each(setup, "run 1000 traj")
    looking = seconds_each(setup, f"{FOUR} samples=1000")
    return [f"{algorithm}, after {warm_up} trajectories", f"{1e3 * training:.1f}",
            f"{1e3 * looking:.1f}", f"{looking / training:.1f}"]


def main() -> None:
    table("variance of four estimators on 1000 cartpole trajectories, one thread",
          ["run", "training ms", "variance ms", "ratio"],
          [cost(algorithm, warm_up) for algorithm in ("srvr-npg", "pg") for warm_up in (0, 2000)])
    peaks = {samples: session(f"env cartpole; {FOUR} samples={samples}").megabytes
             for samples in (1000, 300000)}
    table("its peak memory", ["samples", "MB", "ratio"],
          [[str(samples), f"{peak:.1f}", f"{peak / peaks[1000]:.2f}"]
           for samples, peak in peaks.items()])


if __name__ == "__main__":
    main()
