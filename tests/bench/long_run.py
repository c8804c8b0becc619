"""After a million updates: the memory, and how much slower commands are than after a thousand."""
import os
import subprocess
import tempfile
import time

from drive import POLGRAD, table

# Updates as quick as can be, in which every metric of the longest row keeps changing.
START = "algo srvr-npg N=2 B=1 H=3 sgd_iters=2 hidden=2"
# The second plot waits for its probes, as only batch does.
COMMANDS = ["back 1", "plot return w_norm kl", "plot w_error", "back 300", "fork", "use 1",
            "save a.workspace", "open a.workspace"]


def measure(updates: int) -> tuple[list[float], float]:
    """Milliseconds for each command, and the peak megabytes. `open` is in a new process."""
    times, megabytes = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        for lines in ([START, f"run {updates}", *COMMANDS[:-1]], COMMANDS[-1:]):
            child = subprocess.Popen([POLGRAD], stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE, text=True, cwd=folder)
            assert child.stdin is not None and child.stdout is not None
            for line in lines:
                start = time.perf_counter()
                print(f"{line}; say DONE", file=child.stdin, flush=True)
                if "DONE\n" not in child.stdout:
                    raise SystemExit(f"failed: {line}")
                if line in COMMANDS:
                    times.append(1e3 * (time.perf_counter() - start))
            child.stdin.close()
            _, child.returncode, usage = os.wait4(child.pid, 0)
            megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return times, megabytes


def main() -> None:
    (short, short_memory), (long, long_memory) = measure(1000), measure(1000000)
    rows = zip([f"{command} (ms)" for command in COMMANDS] + ["peak memory (MB)"],
               [*short, short_memory], [*long, long_memory])
    table("A long run", ["", "1000 updates", "1,000,000", "ratio"],
          [[name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}"] for name, a, b in rows])


main()
