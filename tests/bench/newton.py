"""The Newton family beside LIBLINEAR, and at the sizes of rcv1 and webspam.

Usage, from the build folder: newton.py [FOLDER]. FOLDER holds uncompressed LIBSVM files with two
labels; without it, two files are generated. Times are processor time, on one core. The peer
is liblinear-train, which Debian has in liblinear-tools.
"""
import ctypes
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from drive import Session, last, session, table

TARGET = 1e-6
SOLVE = f"run until grad_norm<={TARGET} 300passes"
REPEATS = 5


def generate(path: Path, n: int, d: int, nonzeros: int) -> Path:
    """Binary features, some common and most rare, with labels from a planted model."""
    rng = random.Random(1)
    planted = [rng.gauss(0, 3 / nonzeros**0.5) for _ in range(d)]
    frequency = [1 / (k + 1) for k in range(d)]
    with path.open("w") as file:
        for _ in range(n):
            row = sorted(set(rng.choices(range(d), frequency, k=nonzeros)))
            positive = sum(planted[k] for k in row) + rng.gauss(0, 1.7) > 0
            print("+1" if positive else "-1", *(f"{k + 1}:1" for k in row), file=file)
    return path


def cost(process: Callable[[], object], repeats: int = REPEATS) -> float:
    """The least processor time, user and system, that the process takes."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = spent()
        process()
        return spent() - before
    return min(once() for _ in range(repeats))


def polgrad_cost(commands: str, repeats: int = REPEATS) -> float:
    return cost(lambda: session(commands), repeats)


def peer_name() -> str:
    """The program does not give its version, but the library that it loads does."""
    program = shutil.which("liblinear-train")
    if not program:
        return "no LIBLINEAR, since liblinear-train is not on the PATH"
    loaded = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    library = re.search(r"/\S*liblinear\.so\S*", loaded)
    if not library:
        return "LIBLINEAR of unknown version"
    version = ctypes.c_int.in_dll(ctypes.CDLL(library[0]), "liblinear_version").value
    return f"LIBLINEAR {version / 100:.2f}"


def liblinear_cost(path: Path, solver: int, tolerance: float, model: Path, repeats: int) -> float:
    options = ["-q", "-s", str(solver), "-c", "1", "-e", str(tolerance)]
    return cost(lambda: subprocess.run(["liblinear-train", *options, path, model], check=True,
                                       stdout=subprocess.DEVNULL), repeats)


def reaches_target(path: Path, model: Path) -> bool:
    """LIBLINEAR's own stopping rule is relative, so polgrad measures the gradient at its answer."""
    head, weights = model.read_text().split("\nw\n")
    labels = next(line for line in head.splitlines() if line.startswith("label")).split()[1:]
    sign = 1 if float(labels[0]) > float(labels[1]) else -1
    script = model.with_suffix(".plg")
    theta = ",".join(repr(sign * float(weight)) for weight in weights.split())
    script.write_text(f'env logistic "{path}"\nset theta={theta}\n')
    return bool(last(f'source "{script}"; status')["grad_norm"] <= TARGET)


def best_liblinear(path: Path, scratch: Path) -> float | None:
    """The faster of its primal and dual solvers, each at the loosest tolerance that is enough."""
    model, times = scratch / "model", []
    for solver in (0, 7):
        for tolerance in (10 ** (-k / 2) for k in range(4, 21)):
            seconds = liblinear_cost(path, solver, tolerance, model, 1)
            if reaches_target(path, model):
                times.append(liblinear_cost(path, solver, tolerance, model, REPEATS))
                break
            if times and seconds > 2 * min(times):
                break
    return min(times, default=None)


def beside_liblinear(path: Path, scratch: Path) -> list[str]:
    task = f'env logistic "{path}"'
    peer = best_liblinear(path, scratch) if shutil.which("liblinear-train") else None
    seconds, fastest = min((polgrad_cost(f"{task}; algo {name}; {SOLVE}"), name)
                           for name in ("newton", "sana")
                           if last(f"{task}; algo {name}; {SOLVE}")["reached"])
    san = (polgrad_cost(f"{task}; algo san; run 50", 2) - polgrad_cost(task)) / 50
    ratios = [f"{1e3 * peer:.0f}", f"{seconds / peer:.2f}", f"{san / peer:.3f}"] if peer else []
    return [path.name, fastest, f"{1e3 * seconds:.0f}", *(ratios or ["-"] * 3)]


def at_size(name: str, n: int, d: int, nonzeros: int, algorithm: str) -> list[str]:
    task = f"env logistic n={n} d={d} nonzeros={nonzeros}; algo {algorithm}; status"
    runs: list[Session] = []
    seconds = cost(lambda: runs.append(session(f"{task}; run 8passes")), 1) - polgrad_cost(task, 1)
    first, end = runs[0].results[-2:]
    return [name, algorithm, f"{1e9 * seconds / end['passes'] / (n * nonzeros):.1f}",
            f"{runs[0].megabytes:.0f}", f"{end['grad_norm']:.1e}",
            f"{end['grad_norm'] / first['grad_norm']:.1e}"]


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if len(sys.argv) > 1:
            files = sorted(path.resolve() for path in Path(sys.argv[1]).iterdir() if path.is_file())
        else:
            files = [generate(scratch / "narrow", 30000, 120, 16),
                     generate(scratch / "wide", 10000, 3000, 40)]
        table(f"From file to a gradient of {TARGET}, whole processes, beside {peer_name()}",
              ["data", "fastest", "ms", "liblinear ms", "time / liblinear", "san pass / liblinear"],
              (beside_liblinear(path, scratch) for path in files))
    table("Eight passes over generated data",
          ["size of", "method", "ns a nonzero", "MB", "gradient", "over first"],
          [at_size("rcv1", 20242, 47236, 74, "sana"),
           at_size("rcv1 x 10", 202420, 472360, 74, "sana"),
           at_size("webspam", 350000, 254, 85, "san"),
           at_size("webspam", 350000, 254, 85, "tcs")])


if __name__ == "__main__":
    main()
