"""Drive polgrad from Python, with the commands of its prompt. See polgrad-python(3).

>>> with Session() as lab:
...     lab("env cartpole; algo npg; run 20")["update"]
20
"""

from __future__ import annotations

import array
import binascii
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import weakref
from concurrent import futures
from pathlib import Path
from typing import Any

__all__ = ["Error", "Figure", "Session"]

_SIGNAL_SECONDS = 0.1
_QUIT_SECONDS = 5


class Error(Exception):
    """A command failed, or polgrad has ended. `command` names the command, if there is one."""

    def __init__(self, message: str, command: str | None = None) -> None:
        super().__init__(message)
        self.command = command


class Figure:
    """A picture of the panes, which Jupyter shows. `png` holds its bytes."""

    def __init__(self, png: bytes) -> None:
        self.png = png

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        # At half its size it is sharp on a dense screen. The width is in the PNG's header.
        return self.png, {"width": int.from_bytes(self.png[16:20], "big") // 2}

    def __repr__(self) -> str:
        return f"<polgrad.Figure of {len(self.png)} bytes>"


def _find_program() -> str:
    """Prefer the polgrad that came with this module, in an install or a build folder."""
    prefix = Path(os.path.abspath(__file__ + "/../../../../.."))
    for program in (prefix / "bin" / "polgrad", prefix / "polgrad"):
        if Path(__file__).match("share/polgrad/python/polgrad/*") and program.is_file():
            return str(program)
    return "polgrad"


def _quote(value: object) -> str:
    """Spell any text as one word of a command."""
    escaped = (f"\\x{ord(c):02x}" if c < " " or c in "'\\" else c for c in str(value))
    return "$'" + "".join(escaped) + "'"


def _unpack(column: dict[str, Any]) -> list[Any]:
    """Read a column of `export FILE.json packed`."""
    values: list[Any] = []
    for value, count in column.get("repeated", ()):
        values += [value] * count
    if "base64" in column:
        code = "q" if column["type"] == "int64" else "d"
        values += array.array(code, binascii.a2b_base64(column["base64"]))
        for row in column["missing"]:
            values[row] = None
    return values


class _Child:
    """The process. One thread of its own uses the pipes, so Ctrl-C never cuts a message short."""

    def __init__(self, arguments: list[str]) -> None:
        try:
            # In a session of its own, it is not killed by a Ctrl-C that is meant for Python.
            self.process = subprocess.Popen(
                arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise Error(f"cannot start {arguments[0]}: {error.strerror}") from error
        self.owner = os.getpid()
        self.thread = futures.ThreadPoolExecutor(1, "polgrad")

    def exchange(self, request: bytes) -> list[dict[str, Any]]:
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(request)
            self.process.stdin.flush()
        replies: list[dict[str, Any]] = []
        while (line := self.process.stdout.readline()).endswith(b"\n"):
            if (reply := json.loads(line)) == {"done": True}:
                return replies
            replies.append(reply)
        status = self.process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise Error(f"polgrad has ended ({cause}); start a new Session")

    def ask(self, commands: str) -> list[dict[str, Any]]:
        if os.getpid() != self.owner:
            raise Error("a Session cannot cross a fork; start one in each process")
        request = json.dumps({"commands": commands}).encode() + b"\n"
        try:
            return self.thread.submit(self.exchange, request).result()
        except Error:
            raise
        except BaseException:
            self.stop_commands()
            raise

    def stop_commands(self) -> None:
        """Wait until the thread is idle. A second Ctrl-C gives up, as when a plug-in hangs."""
        try:
            idle = self.thread.submit(bool)
            # The signal is repeated, since one that comes before the command is ignored.
            while not idle.done():
                self.process.send_signal(signal.SIGUSR1)
                futures.wait([idle], _SIGNAL_SECONDS)
        except BaseException:
            self.process.kill()
            raise

    def end(self) -> None:
        if os.getpid() != self.owner:
            return
        assert self.process.stdin and self.process.stdout
        try:
            self.process.send_signal(signal.SIGUSR1)
            # Closing the pipe would not do, since a forked Python may hold it open.
            with contextlib.suppress(BrokenPipeError), self.process.stdin:
                self.process.stdin.write(b"quit\n")
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(_QUIT_SECONDS)
        finally:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            self.thread.shutdown(wait=False)


class Session:
    """One polgrad process, with its workspace.

    It ends on `close()`, at the end of a `with` block, or when Python lets go of it.
    """

    def __init__(
        self, *, threads: int | None = None, program: str | os.PathLike[str] | None = None
    ) -> None:
        arguments = [os.fspath(program or _find_program()), "--json", "--keep-going"]
        self._child = _Child(arguments + ([f"--threads={threads}"] if threads is not None else []))
        self._end = weakref.finalize(self, self._child.end)
        try:
            self.replies("")
        except BaseException:
            self.close()
            raise

    def __call__(self, commands: str) -> dict[str, Any]:
        """Run the commands, and give the last one's reply, or {} if there was no command."""
        replies = self.replies(commands)
        return replies[-1] if replies else {}

    def replies(self, commands: str) -> list[dict[str, Any]]:
        """Run the commands, and give every reply. The first that fails raises Error."""
        if not self._end.alive:
            raise Error("this Session is closed")
        replies = self._child.ask(commands)
        if replies and replies[-1].keys() == {"command", "error"}:
            raise Error(replies[-1]["error"], replies[-1]["command"] or None)
        return replies

    def history(self, *metrics: str, **options: object) -> dict[str, list[Any]]:
        """Give what `export FILE.json` writes as a dict of columns, with None for no value."""
        columns = json.loads(self._export("json", (*metrics, "packed"), options))
        return {name: _unpack(column) for name, column in columns.items()}

    def figure(self, *panes: str, **options: object) -> Figure:
        """Give what `export FILE.png` draws, as in `figure("return", "kl", x="update")`."""
        return Figure(self._export("png", panes, options))

    def _export(self, extension: str, words: tuple[str, ...], options: dict[str, object]) -> bytes:
        with tempfile.TemporaryDirectory(prefix="polgrad-") as folder:
            path = Path(folder, f"export.{extension}")
            settings = (f"{name}={_quote(value)}" for name, value in options.items())
            self(" ".join(["export", _quote(path), *words, *settings]))
            return path.read_bytes()

    def close(self) -> None:
        """End the process. What was not saved is lost."""
        self._end()

    def __enter__(self) -> Session:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
