"""The Python module, wherever PYTHONPATH finds it, with the polgrad that came with it."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import polgrad

SOURCE = Path(__file__).resolve().parents[2]
ENDLESS = "run 100000000"

# A shell starts a job in the background with this signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

# It prints half a line, which would spoil the next reply if they shared a stream.
NOISY_PLUGIN = """
#include <stdio.h>
#include "examples/my_env.c"
__attribute__((constructor)) static void greet(void) { printf("."); fflush(stdout); }
"""


def pid_of(lab: polgrad.Session) -> int:
    return lab._child.process.pid


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class SessionTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="it's a; #folder ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.environ["XDG_STATE_HOME"] = tempfile.tempdir = folder.name
        self.addCleanup(setattr, tempfile, "tempdir", None)
        self.lab = polgrad.Session(threads=1)
        self.addCleanup(self.lab.close)

    def assert_in_step(self) -> None:
        self.assertEqual(self.lab.replies("say here"), [{"command": "say", "text": "here"}])

    def test_it_uses_the_program_that_came_with_it(self) -> None:
        prefix = Path(polgrad.__file__).parents[4]
        self.assertTrue(self.lab._child.process.args[0].startswith(str(prefix)))

    def test_replies_are_those_of_batch(self) -> None:
        commands = "env Pendulum-v1; algo npg; run 2; print theta"
        batch = [self.lab._child.process.args[0], "--json", "-c", commands]
        last = subprocess.check_output(batch).splitlines()[-1]
        self.assertEqual(self.lab(commands), json.loads(last))

    def test_a_failure_raises_and_skips_the_rest(self) -> None:
        Path("typo.plg").write_text("run 1\nbogus\nrun 1\n")
        for commands in ("run 1; bogus; run 1", "run 1\nbogus\nrun 1", "source typo.plg; run 1"):
            before = self.lab("status")["update"]
            with self.assertRaisesRegex(polgrad.Error, "no command called 'bogus'") as caught:
                self.lab(commands)
            self.assertEqual(caught.exception.command, "bogus")
            self.assertEqual(self.lab("status")["update"], before + 1)

    def test_odd_text_keeps_it_in_step(self) -> None:
        for nothing in ("", "\n\n", " ; ", "# run 5", "\r\n#\r\n"):
            self.assertEqual(self.lab(nothing), {})
        for bad in ('env "open', "set eta='", "say a\0b", "say \ud800", '{"done": true}', "\\"):
            self.assertRaises(polgrad.Error, self.lab, bad)
            self.assert_in_step()
        self.assertEqual(self.lab("say 'η; #\"' # why\n")["text"], 'η; #"')
        self.assertEqual(self.lab('say {"done": true}')["text"], '{"done": true}')
        self.assertEqual(len(self.lab.replies("say filling both pipes\n" * 20000)), 20000)
        self.assert_in_step()

    def test_columns_are_the_rows_of_an_export(self) -> None:
        group = "env bandit; compare pg npg seeds=2 budget=3updates"
        runs = "set N=3; run 4; set eta=0.1; run 2; env cartpole; run 2"
        for commands, words in ((group, ""), ("", "seeds"), ("", "rows"), (runs, "w_error")):
            self.lab(f"{commands}; export rows.json {words}")
            rows = json.loads(Path("rows.json").read_text())
            wanted = {name: [row[name] for row in rows] for name in rows[0]}
            self.assertEqual(repr(self.lab.history(*words.split())), repr(wanted))
            self.lab(f"export columns.json columns {words}")
            self.assertEqual(repr(json.loads(Path("columns.json").read_text())), repr(wanted))
        history = self.lab.history()
        self.assertIs(type(history["update"][1]), int)
        self.assertEqual({type(value) for value in history["length"]}, {float, type(None)})

    def test_packing_keeps_fractions_and_long_columns(self) -> None:
        group = "env ridge n=7 d=2; compare sag gd seeds=2 budget=2.5passes"
        for commands in (group, "env bandit; run 1000; set eta=0.1; run 601"):
            self.lab(f"{commands}; export columns.json columns")
            self.assertEqual(self.lab.history(), json.loads(Path("columns.json").read_text()))

    def test_history_has_a_column_for_each_field(self) -> None:
        first = self.lab("env cartpole; run 3")
        self.lab("algo pg; run 2")
        history = self.lab.history()
        self.assertEqual(history["update"], [0, 1, 2, 3, 0, 1, 2])
        self.assertEqual({len(column) for column in history.values()}, {7})
        self.assertEqual(history["return"][3], first["return"])
        self.assertIsNone(history["return"][0])
        self.assertEqual(len(self.lab.history("seconds", run=history["run"][0])["seconds"]), 4)
        self.assertRaises(polgrad.Error, self.lab.history, "bogus")
        self.assertEqual([path for path in os.listdir() if path != "polgrad"], [])

    def test_a_figure_is_the_exported_picture(self) -> None:
        self.lab(r"run 3; export a.png return title=$'it\x27s; #1 \\ " + "\"η\"'")
        png, about = self.lab.figure("return", title='it\'s; #1 \\ "η"')._repr_png_()
        self.assertEqual(png, Path("a.png").read_bytes())
        self.assertNotEqual(png, self.lab.figure("return").png)
        self.assertIn(about["width"], range(400, 1200))

    def test_ctrl_c_stops_the_command_and_keeps_the_workspace(self) -> None:
        self.lab("run 1")
        for delay in (0.01, 0.2):
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
                self.lab(f"{ENDLESS}; reset")
            self.assert_in_step()
        stopped = self.lab("status")["update"]
        self.assertGreater(stopped, 0)
        self.assertEqual(self.lab("run 50")["update"], stopped + 50)

    def test_a_polgrad_that_has_died_raises(self) -> None:
        threading.Timer(0.05, os.kill, (pid_of(self.lab), signal.SIGKILL)).start()
        for commands in (ENDLESS, "status"):
            self.assertRaisesRegex(polgrad.Error, r"has ended \(Killed", self.lab, commands)
        with polgrad.Session() as other:
            self.assertEqual(other("quit")["command"], "quit")
            self.assertRaisesRegex(polgrad.Error, "has ended", other, "status")
        self.assertRaisesRegex(polgrad.Error, "closed", other, "status")
        self.assertRaisesRegex(polgrad.Error, "cannot start", polgrad.Session, program="./none")

    def test_a_plugin_may_print(self) -> None:
        Path("noisy.c").write_text(NOISY_PLUGIN)
        flags = ["-shared", "-fPIC", f"-I{SOURCE}", f"-I{SOURCE}/include"]
        subprocess.check_call(["cc", *flags, "-o", "noisy.so", "noisy.c", "-lm"])
        self.assertEqual(self.lab("env ./noisy.so; run 2")["update"], 2)

    def test_no_process_is_left_behind(self) -> None:
        pid = pid_of(polgrad.Session())
        self.assertFalse(is_running(pid))
        start = "import os, polgrad, threading; lab = polgrad.Session()\n"
        start += "print(lab._child.process.pid, flush=True)\n"
        killed = f"threading.Timer(0.05, os.kill, (os.getpid(), 9)).start(); lab('{ENDLESS}')"
        for ending in ("", "os._exit(0)", killed):
            python = [sys.executable, "-B", "-c", start + ending]
            pid = int(subprocess.run(python, stdout=subprocess.PIPE, check=False).stdout)
            deadline = time.monotonic() + 60
            while is_running(pid) and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertFalse(is_running(pid), ending)


if __name__ == "__main__":
    unittest.main()
