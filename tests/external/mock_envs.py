"""Gymnasium environments that are odd or that misbehave, as MOCK_FAULT_FILE tells them to."""

import os
import pathlib
import signal
import time
from typing import Any

import gymnasium
import numpy


class Countdown(gymnasium.Env):
    """Lasts from 1 to 8 steps and pays `prize` in all. Its spaces do not start at 0."""

    observation_space = gymnasium.spaces.Discrete(9, start=10)
    action_space = gymnasium.spaces.Discrete(2, start=-1)

    def __init__(self, prize: float = 1, generator: str = "own", tags: Any = ()) -> None:
        assert tags in ((), ["a", "b"])
        self.prize, self.generator = prize, generator
        self.length = self.left = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        generators = {"own": self.np_random, "global": numpy.random}
        self.left = self.length = 1 + int(8 * generators[self.generator].random())
        return 10 + self.left, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict]:
        assert action in (-1, 0) and self.left > 0
        print("chatter \x1b[2J", flush=True)
        self.left -= 1
        over, even = self.left == 0, self.length % 2 == 0
        return 10 + self.left, self.prize / self.length, over and even, over and not even, {}


class Tally(gymnasium.Env):
    """Pays a random sum at first, and then each action. Its picture's red is the sum so far."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - as Gymnasium has it
    observation_space = gymnasium.spaces.Discrete(1)
    action_space = gymnasium.spaces.Discrete(4)

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.total = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        self.total = 0
        return 0, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict]:
        reward = action if self.total else int(self.np_random.integers(1, 200))
        self.total += reward
        return 0, reward, False, False, {}

    def render(self) -> Any:
        return numpy.full((4, 6, 3), (self.total, 7, 0), numpy.uint8)


class Fragile(gymnasium.Env):
    """Never ends, and insists on actions within its bounds."""

    observation_space = gymnasium.spaces.Box(-1, 1, (2, 2))
    action_space = gymnasium.spaces.Box(-0.1, 0.1, (1, 2))

    def __init__(self) -> None:
        self.fault = ""

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self.fault = pathlib.Path(os.environ["MOCK_FAULT_FILE"]).read_text()
        return numpy.zeros((2, 2)), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        assert action in self.action_space
        if self.fault == "raise":
            raise ValueError("the engine fell off")
        if self.fault == "die":
            print("last words")
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep({"hang": 600, "slow": 0.05}.get(self.fault, 0))
        shape = 3 if self.fault == "shape" else (2, 2)
        observation = numpy.full(shape, numpy.inf if self.fault == "infinite" else 0.5)
        return observation, float(action.sum()), False, False, {}


class Coin(gymnasium.Env):
    """Action 1 wins 2 and ends the episode one time in four; action 0 pays 0.1 and goes on."""

    observation_space = gymnasium.spaces.Discrete(2, start=5)
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, chance: float = 0.25, prize: float = 2, anywhere: bool = False) -> None:
        self.chance, self.prize, self.anywhere = chance, prize, anywhere
        moves = {0: [(1.0, 5, 0.1, False)], 1: [(0.25, 6, 2, True), (0.75, 5, 0, False)]}
        self.P = {5: moves, 6: moves}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        return 5 + int(self.anywhere and self.np_random.integers(2)), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict]:
        won = action == 1 and self.np_random.random() < self.chance
        return 5 + won, self.prize * won if action else 0.1, won, False, {}


class Words(Coin):
    """Insists that its arguments were read as they were meant."""

    def __init__(self, flag: bool = True, mode: str = "on", cap: Any = 1, more: Any = ()) -> None:
        assert (flag, mode, cap, more) == (False, "none", None, [True, "false"])
        super().__init__()


class Flags(gymnasium.Env):
    """Its observations have keys that JSON and Python spell differently."""

    observation_space = gymnasium.spaces.Dict({True: gymnasium.spaces.Discrete(2)})
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        return {True: 1}, {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        return {True: 0}, float(action), True, False, {}


class Dial(gymnasium.Env):
    """One step. Pays 1 at `best`, and 1 less at half the width of its range from there."""

    observation_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, low: float = 10, high: float = 30, best: float = 20) -> None:
        self.action_space = gymnasium.spaces.Box(low, high, (1,))
        self.best, self.half = best, (high - low) / 2

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        return numpy.zeros(1), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        return numpy.zeros(1), 1 - float((action[0] - self.best) / self.half) ** 2, True, False, {}


class Sign(gymnasium.Env):
    """One step. Sees -1 or 1, far within its bounds, and is paid 1 for naming the sign."""

    observation_space = gymnasium.spaces.Box(-1000, 1000, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self) -> None:
        self.bit = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        self.bit = (seed or 0) % 2
        return numpy.array([2 * self.bit - 1]), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        return numpy.zeros(1), float(action == self.bit), True, False, {}


class Fork(gymnasium.Env):
    """One step. Action 0 pays 2 and terminates, and action 1 pays 1 and is truncated. Each reset
    adds a byte to the file `resets`."""

    observation_space = gymnasium.spaces.Box(-1, 1, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self) -> None:
        self.resets = os.open("resets", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        os.write(self.resets, b".")
        return numpy.zeros(1), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        return numpy.zeros(1), 2 - action, action == 0, action == 1, {}


class PaysTime(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """Pays the last observation, which TimeAwareObservation makes t/5."""

    def __init__(self, env: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, float(observation[-1]), terminated, truncated, info


CLOCK = gymnasium.wrappers.TimeAwareObservation.wrapper_spec(normalize_time=True)
CLIP = gymnasium.wrappers.ClipReward.wrapper_spec(max_reward=1)
gymnasium.register(
    "Clock-v0", Fragile, max_episode_steps=5, additional_wrappers=(CLOCK, PaysTime.wrapper_spec())
)
gymnasium.register("Coin-v0", Coin, max_episode_steps=50)
gymnasium.register("ClippedCoin-v0", Coin, additional_wrappers=(CLIP,))
gymnasium.register("Dial-v0", Dial)
gymnasium.register("Sign-v0", Sign)
gymnasium.register("Fork-v0", Fork)
gymnasium.register("Words-v0", Words)
gymnasium.register("Flags-v0", Flags, max_episode_steps=2)
gymnasium.register("Countdown-v0", Countdown, max_episode_steps=8, reward_threshold=0.5)
gymnasium.register("Tally-v0", Tally, max_episode_steps=15)
gymnasium.register("Fragile-v0", Fragile, max_episode_steps=3)
