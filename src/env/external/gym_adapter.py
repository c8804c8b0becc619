"""Serves a Gymnasium environment to polgrad, which runs: gym_adapter.py ID KWARGS READING

Messages cross descriptor 3: a kind and a size in bytes (two native uint32), then that many bytes of
native doubles. We begin with two SPACES, of which the second is JSON text that describes the spaces for
an exported policy. Each RESET (a seed for each member) or STEP (a member and its
action, for each that is live) is answered by REPORTS (reward, ending and observation for each).
FILM (the most frames, a seed and each step's action) is answered by two of its kind: the frames'
count, height, width, stride and seconds a step, and then their pixels as bytes of red, green, blue.
TABLE is answered by two of its kind: a count of doubles followed by text that says why it is 0, and
then those doubles, which gym_table.py describes.
BUSY says that slow work is going on, and ERROR carries text and is the last message.
"""

from __future__ import annotations

import ast
import enum
import importlib
import inspect
import io
import json
import math
import os
import random
import socket
import struct
import sys
import threading
import time
import timeit
import traceback
from typing import Any, cast

IMPORT_FAULT = ""
try:
    import gymnasium
    import numpy
except ImportError as missing:
    IMPORT_FAULT = str(missing)

HEADER = struct.Struct("=II")
MOST_COMPONENTS = 4096
MOST_JSON_BYTES = 2**17
RUNNING, TERMINATED, TRUNCATED = range(3)
FILM_BYTES = 48e6
FILM_SECONDS = 2.0
BUSY_SECONDS = 0.05
# Release 0.1.0 made every environment with this limit.
NO_TIME_LIMIT = 2**62
CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
SWITCHES = {"on": True, "off": False, "yes": True, "no": False}


class Kind(enum.IntEnum):
    SPACES = 1
    RESET = 2
    STEP = 3
    REPORTS = 4
    BUSY = 5
    ERROR = 6
    FILM = 7
    TABLE = 8


class Refusal(Exception):
    """A fault whose message says it all."""


class Channel:
    def __init__(self) -> None:
        self.socket = socket.socket(fileno=3)
        self.socket.set_inheritable(False)
        self.reader = self.socket.makefile("rb")
        self.quiet_since = time.monotonic()

    def send(self, kind: Kind, payload: bytes = b"") -> None:
        self.socket.sendall(HEADER.pack(kind, len(payload)) + payload)

    def receive(self) -> tuple[int, bytes] | None:
        header = self.reader.read(HEADER.size)
        if len(header) < HEADER.size:
            return None
        kind, size = HEADER.unpack(header)
        self.quiet_since = time.monotonic()
        return kind, self.reader.read(size)

    def show_life(self) -> None:
        """Makes the timeout apply to each call of the environment, and not to a whole block."""
        if time.monotonic() - self.quiet_since > BUSY_SECONDS:
            self.send(Kind.BUSY)
            self.quiet_since = time.monotonic()


def defaults_of(name: str) -> dict[str, Any]:
    """What the environment's arguments are unless given, as far as that can be told."""
    module, _, env_id = name.rpartition(":")
    if module:
        importlib.import_module(module)
    try:
        spec: Any = gymnasium.spec(env_id)
        creator = spec.entry_point
        if isinstance(creator, str):
            creator = gymnasium.envs.registration.load_env_creator(creator)
        parameters = inspect.signature(creator).parameters
    except (gymnasium.error.Error, TypeError, ValueError):
        return {}
    return {**{key: each.default for key, each in parameters.items()}, **spec.kwargs}


class Constants(ast.NodeTransformer):
    """Lets a list or a dictionary spell true, false and null as JSON does."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(CONSTANTS[node.id.lower()]) if node.id.lower() in CONSTANTS else node


def read_word(name: str, word: str, default: Any) -> Any:
    """Any string is true to Python, so a word stays one only where it can mean nothing else."""
    if isinstance(default, str):
        return word
    if isinstance(default, bool) and word.lower() not in {**CONSTANTS, **SWITCHES}:
        raise Refusal(f"{name} must be true or false, not {word}")
    if isinstance(default, (int, float)) and word.lower().lstrip("+-") == "inf":
        return float(word)
    return {**CONSTANTS, **(SWITCHES if isinstance(default, bool) else {})}.get(word.lower(), word)


def parse_kwargs(text: str, defaults: dict[str, Any] | None) -> dict[str, Any]:
    """Reads NAME=VALUE,... A value is a Python literal or else a word. Without `defaults` every
    word is a string, as it was in release 0.1.0."""
    kwargs: dict[str, Any] = {}
    pending: list[str] = []
    for piece in text.split(",") if text else []:
        pending.append(piece)
        name, equals, value = (part.strip() for part in ",".join(pending).partition("="))
        if not equals or not name.isidentifier():
            break
        try:
            tree = ast.parse(value, mode="eval")
            if defaults is not None and not isinstance(tree.body, ast.Name):
                tree = Constants().visit(tree)
            kwargs[name] = ast.literal_eval(tree)
        except (SyntaxError, ValueError):
            if value.startswith(tuple("([{'\"")):
                continue  # the comma was inside it
            kwargs[name] = value if defaults is None else read_word(name, value, defaults.get(name))
        pending = []
    if pending:
        raise Refusal(f"kwargs must be NAME=VALUE,NAME=VALUE; cannot read {','.join(pending)}")
    return kwargs


def outlast_time_limit(env: Any) -> Any:
    """polgrad ends episodes at H, which may lie past the registered limit. The wrappers must still
    see that limit, so it stays, and only its truncation is passed over."""

    wrapper: Any = gymnasium.Wrapper

    class Witness(wrapper):  # type: ignore[misc]
        truncated = False

        def step(self, action: Any) -> Any:
            result = self.env.step(action)
            self.truncated = result[3]
            return result

    class Unlimited(wrapper):  # type: ignore[misc]
        def step(self, action: Any) -> Any:
            observation, reward, terminated, truncated, info = self.env.step(action)
            if truncated and limit._elapsed_steps >= limit._max_episode_steps:
                truncated = limit.env.truncated
            return observation, reward, terminated, truncated, info

    limit = env
    while not isinstance(limit, gymnasium.wrappers.TimeLimit):
        if limit is env.unwrapped:
            return env
        limit = limit.env
    if limit is env:
        return limit.env
    limit.env = Witness(limit.env)
    return Unlimited(env)


class Episodes:
    """One instance of the environment for each episode in flight."""

    def __init__(self, channel: Channel, name: str, arguments: str, reading: str) -> None:
        self.channel, self.name = channel, name
        old = reading == "0.1"
        kwargs = parse_kwargs(arguments, defaults_of(name) if arguments and not old else None)
        self.kwargs = {**kwargs, "disable_env_checker": True}
        if old:
            self.kwargs["max_episode_steps"] = NO_TIME_LIMIT
        self.envs: list[Any] = []
        self.filmed: Any = None
        seed_globals(0)
        sample: Any = gymnasium.make(name, **kwargs)
        self.spec = sample.spec
        self.observations, self.actions = sample.observation_space, sample.action_space
        self.renders = "rgb_array" in sample.metadata.get("render_modes", ())
        sample.close()

        spaces = gymnasium.spaces
        self.discrete = isinstance(self.actions, spaces.Discrete)
        self.tabular = self.discrete and isinstance(self.observations, spaces.Discrete)
        self.boxed = isinstance(self.observations, spaces.Box)
        if not self.discrete and not (
            isinstance(self.actions, spaces.Box) and numpy.dtype(self.actions.dtype).kind == "f"
        ):
            raise Refusal(f"its actions are {self.actions}, not Discrete or a Box of floats")
        if not self.observations.is_np_flattenable:
            raise Refusal(f"its observations are {self.observations}, which make no vector")
        self.width = 1 if self.tabular else spaces.flatdim(self.observations)
        self.action_width = 1 if self.discrete else spaces.flatdim(self.actions)

    def make(self, **more: Any) -> Any:
        seed_globals(0)
        return outlast_time_limit(gymnasium.make(self.name, **{**self.kwargs, **more}))

    def send_table(self) -> None:
        sys.dont_write_bytecode = True  # beside an installed file
        import gym_table

        seed_globals(0)
        env = gymnasium.make(self.name, **self.kwargs)
        table, reason = numpy.empty(0), ""
        try:
            if hasattr(env.unwrapped, "P"):
                table = gym_table.read(env, self.channel.show_life)
        except gym_table.Unfit as unfit:
            reason = str(unfit)
        except Exception as fault:  # noqa: BLE001 - it may still be trained without a model
            reason = explain(fault)
        env.close()
        text = reason.encode(errors="replace")[:400]
        self.channel.send(Kind.TABLE, struct.pack("=d", table.size) + text)
        self.channel.send(Kind.TABLE, table.tobytes())

    def describe(self) -> Any:
        sizes = [0, self.observations.n] if self.tabular else [self.width, 0]
        sizes += [0, self.actions.n] if self.discrete else [self.action_width, 0]
        target = self.spec.reward_threshold
        parts = [sizes, [self.spec.max_episode_steps or 0, math.nan if target is None else target]]
        if max(self.width, self.action_width) <= MOST_COMPONENTS:
            if not self.tabular:
                flat: Any = gymnasium.spaces.flatten_space(self.observations)
                parts += [flat.low, flat.high]
            if not self.discrete:
                parts += [self.actions.low.ravel(), self.actions.high.ravel()]
        return numpy.concatenate(parts, dtype=float)

    def as_json(self) -> bytes:
        action: dict[str, Any]
        if self.discrete:
            first = int(self.actions.start)
            action = {"values": list(range(first, first + int(self.actions.n)))} if first else {}
        else:
            action = {"shape": self.actions.shape, "dtype": str(self.actions.dtype)}
        spaces = {"observation": outline(self.observations), "action": action}
        text = json.dumps(spaces, default=str).encode()
        return text if len(text) < MOST_JSON_BYTES else b"{}"

    def vector(self, observation: Any) -> Any:
        if self.tabular:
            return observation - self.observations.start
        if self.boxed:
            flat = numpy.asarray(observation).ravel()
        else:
            flat = gymnasium.spaces.flatten(self.observations, observation)
        if flat.size != self.width:
            raise Refusal(f"the observation has size {flat.size}, but its space has {self.width}")
        return flat

    def reset(self, seeds: Any) -> Any:
        while len(self.envs) < len(seeds):
            self.envs.append(self.make())
            self.channel.show_life()
        seed_globals(int(seeds[0]))
        reports = numpy.zeros((len(seeds), 2 + self.width))
        for report, env, seed in zip(reports, self.envs, seeds):
            # Many simulators take no more than 31 bits.
            observation, _ = env.reset(seed=int(seed) % 2**31)
            report[2:] = self.vector(observation)
            self.channel.show_life()
        return reports

    def native(self, actions: Any) -> Any:
        if self.discrete:
            return (actions[:, 0].astype(int) + self.actions.start).tolist()
        return actions.astype(self.actions.dtype).reshape(-1, *self.actions.shape)

    def affordable_frames(self) -> int:
        """MuJoCo takes 50 ms a frame without a graphics card, and a film plays only once it is whole."""
        self.filmed.reset(seed=0)
        seconds = min(timeit.repeat(self.filmed.render, number=1, repeat=2))
        return max(2, int(FILM_SECONDS / max(seconds, 1e-6)))

    def film(self, script: Any) -> None:
        if self.filmed is None:
            if not self.renders:
                raise Refusal(f"{self.name} cannot render: it has no rgb_array mode")
            os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
            self.filmed = self.make(render_mode="rgb_array")
        most, seed = int(script[0]), int(script[1])
        if most > 1:
            most = min(most, self.affordable_frames())
        actions = self.native(script[2:].reshape(-1, self.action_width))
        stride = math.ceil(len(actions) / max(most - 1, 1)) or 1
        count = min(most, math.ceil(len(actions) / stride) + 1)
        seed_globals(seed)
        self.filmed.reset(seed=seed % 2**31)
        frames = []
        for t, action in enumerate(actions):
            if most > 1 and t % stride == 0:
                frames.append(shrink(self.filmed.render(), FILM_BYTES / count))
            self.channel.show_life()
            if any(self.filmed.step(action)[2:4]):
                break
        frames.append(shrink(self.filmed.render(), FILM_BYTES / count))
        pixels = numpy.stack(frames)
        step_time = 1 / (self.filmed.metadata.get("render_fps") or 30)
        self.channel.send(Kind.FILM, struct.pack("=5d", *pixels.shape[:3], stride, step_time))
        self.channel.send(Kind.FILM, pixels.tobytes())

    def step(self, orders: Any) -> Any:
        orders = orders.reshape(-1, 1 + self.action_width)
        actions = self.native(orders[:, 1:])
        reports = numpy.empty((len(orders), 2 + self.width))
        for i, member in enumerate(orders[:, 0].astype(int).tolist()):
            observation, reward, terminated, truncated, _ = self.envs[member].step(actions[i])
            reports[i, :1] = reward
            reports[i, 1] = TERMINATED if terminated else TRUNCATED if truncated else RUNNING
            reports[i, 2:] = self.vector(observation)
            self.channel.show_life()
        return reports


def outline(space: Any) -> dict[str, Any]:
    """What it takes to flatten a value of the space without Gymnasium."""
    spaces = gymnasium.spaces
    if isinstance(space, spaces.Discrete):
        return {"sizes": [int(space.n)], "starts": [int(space.start)]}
    if isinstance(space, spaces.MultiDiscrete):
        starts = numpy.broadcast_to(getattr(space, "start", 0), space.shape)
        return {"sizes": space.nvec.ravel().tolist(), "starts": starts.ravel().tolist()}
    if isinstance(space, spaces.Tuple):
        return {"parts": [[i, outline(part)] for i, part in enumerate(space.spaces)]}
    # Only these keys are spelled alike in JSON and in Python.
    if isinstance(space, spaces.Dict) and all(type(key) in (str, int) for key in space.spaces):
        return {"parts": [[key, outline(part)] for key, part in space.spaces.items()]}
    return {}


def shrink(frame: Any, most_bytes: float) -> Any:
    """Averages squares of pixels, of the least size that brings the frame within so many bytes."""
    frame = numpy.asarray(frame)
    if frame.ndim != 3 or frame.shape[2] < 3 or not frame.size:
        raise Refusal(f"render gave the shape {frame.shape}, not (height, width, 3)")
    side = math.ceil(math.sqrt(frame.size / most_bytes))
    height, width = frame.shape[0] // side * side, frame.shape[1] // side * side
    total = numpy.zeros((height // side, width // side, 3), numpy.uint32)
    for i, j in numpy.ndindex(side, side):
        total += frame[i:height:side, j:width:side, :3].astype(numpy.uint8)
    return (total // side**2).astype(numpy.uint8)


def seed_globals(seed: int) -> None:
    """Lets an environment replay even if it draws on the global generators."""
    random.seed(seed)
    numpy.random.seed(seed % 2**32)


def serve(channel: Channel, name: str, kwargs: str, reading: str) -> None:
    if IMPORT_FAULT:
        raise Refusal(
            f"{sys.executable} cannot import Gymnasium ({IMPORT_FAULT}); install it, or set "
            "POLGRAD_PYTHON to a Python that has it"
        )
    # Last, so that a module in the working folder is found but hides no other.
    sys.path.append(os.getcwd())
    episodes = Episodes(channel, name, kwargs, reading)
    channel.send(Kind.SPACES, episodes.describe().tobytes())
    channel.send(Kind.SPACES, episodes.as_json())
    while request := channel.receive():
        kind, payload = request
        if kind == Kind.FILM:
            episodes.film(numpy.frombuffer(payload))
        elif kind == Kind.TABLE:
            episodes.send_table()
        else:
            act = episodes.reset if kind == Kind.RESET else episodes.step
            channel.send(Kind.REPORTS, act(numpy.frombuffer(payload)).tobytes())
    for env in episodes.envs:
        env.close()


def explain(fault: Exception) -> str:
    if isinstance(fault, Refusal):
        return str(fault)
    text = f"{type(fault).__name__}: {' '.join(str(fault).split())[:300]}"
    if type(fault).__module__.startswith("gymnasium"):
        return text
    frames = traceback.extract_tb(fault.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__]
    if not theirs:
        return f"{text} (in reading what it returned)"
    return f"{text} ({os.path.basename(theirs[-1].filename)}:{theirs[-1].lineno})"


def follow_parent(parent: int) -> None:
    """Ends this process if polgrad is killed while the environment hangs."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=follow_parent, args=(os.getppid(),), daemon=True).start()
    cast(io.TextIOWrapper, sys.stdout).reconfigure(line_buffering=True)
    channel = Channel()
    try:
        serve(channel, *sys.argv[1:])
    except Exception as fault:  # noqa: BLE001 - an environment may raise anything
        channel.send(Kind.ERROR, explain(fault).encode(errors="replace"))
    # polgrad is waiting, and an orderly exit takes the interpreter a while.
    os._exit(0)


if __name__ == "__main__":
    main()
