"""How long each command and each pane keeps one waiting, at the usual size and at ten times that.

In batch, on one thread, the time is until the reply; a pane is exported. At the prompt it is until the
screen shows the reply or progress. Arguments name the cases to print in full, as in `export pane:policy`.
"""
import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path
from typing import NamedTuple

from drive import POLGRAD, table

SOURCE = Path(__file__).resolve().parents[2]
FILES = {"ready.plg": "say §", "done.plg": "say ¤", "train.plg": "run 20",
         "answers.txt": (SOURCE / "examples/homework/answers.txt").read_text(encoding="utf-8")}
# The end of done.plg, a reply that fills the log, a script that waits, the knob's keys, or progress.
SIGN = "¤|PgDn|Enter to|Esc |Ctrl-C stops|%"
NEEDS_KEYS = re.compile("tune|follow")  # so batch refuses them
SHOWN = 6
NOISE = 0.005  # seconds; a shorter time counts as this long in a ratio


class Case(NamedTuple):
    before: str
    line: str


def command_cases(n: int) -> dict[str, Case]:
    """Each is named by its command, and then by what else tells it apart."""
    cartpole, garnet = f"run {500 * n}traj", f"env garnet; run {200 * n}"
    exact = "algo pg estimator=exact eta=0.001"
    wide = f"env garnet states={20 * n}"
    runs = "run 20" + "; fork; run 2" * 5 * n
    seeds = f"seeds={10 * n} budget=100traj"
    group = f"compare pg npg {seeds}"
    after = {
        "env Pendulum-v1": [f"run {3000 * n}traj"],
        "": [f"env garnet states={20 * n}", group, f"tune eta seeds={10 * n}",
             f"sweep eta=0.003..0.03:3 {seeds}", f"follow windy.task seeds={2 * n} budget=500traj",
             "list metrics", "help npg", "keys", "say so", "quiet", "wait", "lesson gradient",
             "input a.map text=S.G", "mark homework answers.txt"],
        "lesson homework": ["hint", "answer", "skip"],
        "env bandit": ['exercise gap<1 "Learn." check="run 20" answer="set eta=1"'],
        cartpole: ["algo pg", "set eta=0.02", "unset eta", "define a = togo(r, gamma)", "param my_b = 1",
                   "show", "step", "pause", "back", "reset", "status", "probe", "episode", "subproblem",
                   f"variance samples={1000 * n}", "variance epoch", f"eval {200 * n}", "print theta",
                   "plot return kl", "layout rows", "watch", "cursor 10", "fork", "save a.workspace",
                   "source train.plg", "expect update>1", "quit",
                   *(f"export a.{kind}" for kind in ["csv", "json", "svg", "png", "html", "py", "plg"])],
        f"{cartpole}; save a.workspace": ["open a.workspace"],
        garnet: ["bound", "theory", "rate"],
        f"{wide}; run 200": ["truth", "bound 4.5", "theory constants", "export a.pdf"],
        f"{wide}; algo pg optimizer=plain baseline=none eta=1e-9; run 200": ["bound abc"],
        f"{wide}; {exact}; run 200": ["theory abc"],
        runs: ["runs", "use 1", "drop 1"],
        group: ["groups 1", "use npg", "export a.csv curves"],
        f"eta=0.01; sweep eta=0.01,0.02 seeds={10 * n} jobs=jobs": ["job 1 jobs"]}
    return {re.sub(r" (\S+=\S+|\d+0(traj)?|\".*)", "", line): Case(before, line)
            for before, lines in after.items() for line in lines}


def pane_cases(n: int) -> dict[str, str]:
    cartpole, seeds = f"run {500 * n}traj", f"seeds={10 * n} budget=100traj"
    after = {
        cartpole: "policy watch episode pulls return",
        f"algo ppo; {cartpole}": "critic",
        f"env twostate; run {200 * n}": "contours",
        f"env garnet; run {200 * n}; bound": "bound",
        f"compare pg npg metric=kl {seeds}": "bands metric_bands ranking",
        f"sweep eta=0.003..0.03:3 {seeds}": "response",
        f"sweep eta=0.01,0.03 N=10,20 {seeds}": "heat",
        f"tune eta {seeds}": "knob tries",
        f"run 5; variance samples={1000 * n}": "cloud errors",
        f"{cartpole}; variance epoch": "recursion weights",
        f"{cartpole}; subproblem": "iterates sources spectrum"}
    return {pane: before for before, panes in after.items() for pane in panes.split()}


def require_all(path: str, names: set[str]) -> None:
    declared = re.findall(r"\nPLG_\w+\((\w+)\)", (SOURCE / path).read_text(encoding="utf-8"))
    if missing := set(declared) - names:
        raise SystemExit(f"waits.py has no case for these of {path}: {' '.join(sorted(missing))}")


def new_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    for name, text in FILES.items():
        Path(folder.name, name).write_text(text, encoding="utf-8")
    return folder


def in_batch(case: Case) -> float:
    if any(map(NEEDS_KEYS.match, case)):
        return 0
    with new_folder() as folder, subprocess.Popen(
            [POLGRAD, "--json", "--threads", "1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            cwd=folder, text=True) as child:
        def answer(line: str) -> float:
            assert child.stdin and child.stdout
            start = time.perf_counter()
            print(f"{line}\nsay ¤", file=child.stdin, flush=True)
            if not any("¤" in str(json.loads(reply).get("text")) for reply in child.stdout) and child.wait():
                raise SystemExit(f"failed: {case.before}; {case.line}")
            return time.perf_counter() - start
        answer(case.before)
        return answer(case.line)


def at_the_prompt(case: Case) -> float:
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))

    def press(keys: str, sign: str) -> float:
        start, seen = time.perf_counter(), b""
        os.write(screen, keys.encode())
        while not re.search(sign, seen.decode(errors="replace")):
            if not select.select([screen], [], [], 60)[0]:
                raise SystemExit(f"no sign of {sign} at the prompt: {case.before}; {case.line}")
            seen += os.read(screen, 1 << 16)
        return time.perf_counter() - start

    with new_folder() as folder:
        variables = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_STATE_HOME": folder}
        child = subprocess.Popen([POLGRAD], stdin=terminal, stdout=terminal, stderr=terminal, cwd=folder,
                                 env=variables)
        try:
            press("", "F1")
            if NEEDS_KEYS.match(case.before):
                press(f"quiet; {case.before}; source ready.plg\r", "Esc ")
                press("\r", "§")
            else:
                press(f"quiet; {case.before}; source ready.plg\r", "§|Enter to")
            press(f"{case.line}; source done.plg #¶", "¶")
            return press("\b\b\r", "\x1b\\[\\?1049l" if case.line == "quit" else SIGN)
        finally:
            child.kill()
            child.wait()
            os.close(screen)
            os.close(terminal)


def measure(n: int) -> dict[str, tuple[float, float]]:
    commands, panes = command_cases(n), pane_cases(n)
    require_all("src/shell/commands.def", {name.split()[0] for name in commands})
    require_all("src/view/panes.def", set(panes))
    cases = {name: (case, case) for name, case in commands.items()}
    cases |= {f"pane:{pane}": (Case(before, f"export a.svg {pane}"), Case(before, f"plot {pane}"))
              for pane, before in panes.items()}
    return {name: (in_batch(batch), at_the_prompt(typed)) for name, (batch, typed) in cases.items()
            if not sys.argv[1:] or name.split()[0] in sys.argv[1:]}


def main() -> None:
    usual, large = measure(1), measure(10)
    growth = {name: max(large[name][0], NOISE) / max(usual[name][0], NOISE) for name in usual}
    orders = {"The longest waits in batch": {name: usual[name][0] for name in usual},
              "The longest waits at the prompt": {name: max(usual[name][1], large[name][1]) for name in usual},
              "The worst growth in batch": growth}
    for title, key in list(orders.items())[:1 if sys.argv[1:] else None]:
        names = sorted(key, key=key.__getitem__, reverse=True)[:None if sys.argv[1:] else SHOWN]
        table(f"{title}, of {len(usual)} cases, in ms", ["", "batch", "at 10×", "growth", "prompt", "at 10×"],
              ([name, f"{1e3 * usual[name][0]:.0f}", f"{1e3 * large[name][0]:.0f}", f"{growth[name]:.1f}",
                f"{1e3 * usual[name][1]:.0f}", f"{1e3 * large[name][1]:.0f}"] for name in names))


if __name__ == "__main__":
    main()
