"""A policy that polgrad trained. It needs only numpy.

    import policy                       # this file's name
    action = policy.act(observation)    # drawn at random, as in training
    action = policy.act(observation, greedy=True)

Observations and actions are in the task's own units, as Gymnasium gives and takes them.
"""

from __future__ import annotations

from typing import Any

import numpy

# Replace it with a seeded generator to draw the same actions each time.
random = numpy.random.default_rng()


def act(observation: Any, greedy: bool = False) -> Any:
    """Draws an action for one observation. With `greedy`, gives the likeliest one."""
    space = SPACES.get("action", {})
    if SIGMA is None:
        chances = probabilities(observation)
        index = int(chances.argmax() if greedy else random.choice(len(chances), p=chances))
        return space["values"][index] if "values" in space else index
    mean, sigma = mean_and_sigma(observation)
    action = numpy.clip(mean if greedy else random.normal(mean, sigma), ACTION_LOW, ACTION_HIGH)
    return action.reshape(space.get("shape", -1)).astype(space.get("dtype", float))


def probabilities(observation: Any) -> Any:
    """The probability of each action, on a task whose actions are discrete."""
    if SIGMA is not None:
        raise TypeError("this task's actions are continuous; use mean_and_sigma")
    if TABLE is not None:
        state = int(observation) - SPACES.get("observation", {}).get("starts", [0])[0]
        if not 0 <= state < len(TABLE):
            raise ValueError(f"{observation} is not one of the task's {len(TABLE)} states")
        return TABLE[state].copy()
    logits = outputs(observation)
    weights = numpy.exp(logits - logits.max())
    return weights / weights.sum()


def mean_and_sigma(observation: Any) -> tuple[Any, Any]:
    """The normal distribution of each continuous action, before it is clipped to its range."""
    if SIGMA is None:
        raise TypeError("this task's actions are discrete; use probabilities")
    return ACTION_CENTRE + ACTION_SCALE * outputs(observation), ACTION_SCALE * SIGMA


def outputs(observation: Any) -> Any:
    """What the network gives: the logits of discrete actions, or the means of continuous ones."""
    x = flatten(observation, SPACES.get("observation", {}))
    if x.size != len(LAYERS[0][0]):
        raise ValueError(f"the observation has {x.size} numbers, not {len(LAYERS[0][0])}")
    x = (x - OBSERVATION_CENTRE) * OBSERVATION_SCALE
    for weights, biases in LAYERS[:-1]:
        x = x @ weights + biases
        x = numpy.maximum(x, 0) if ACTIVATION == "relu" else numpy.tanh(x)
    weights, biases = LAYERS[-1]
    return x @ weights + biases


def flatten(value: Any, space: dict[str, Any]) -> Any:
    """Makes one vector of an observation, as gymnasium.spaces.flatten does."""
    if "parts" in space:
        return numpy.concatenate([flatten(value[key], part) for key, part in space["parts"]])
    if "sizes" in space:
        places = numpy.ravel(value) - space["starts"]
        return numpy.concatenate([numpy.arange(n) == i for n, i in zip(space["sizes"], places)])
    return numpy.asarray(value, dtype=float).ravel()


# The policy itself. What it does not use is left as None, or as a value that changes nothing.
TRAINED: dict[str, Any] = {}
SPACES: dict[str, Any] = {}
ACTIVATION: str = "tanh"
OBSERVATION_CENTRE: Any = 0
OBSERVATION_SCALE: Any = 1
ACTION_CENTRE: Any = 0
ACTION_SCALE: Any = 1
ACTION_LOW: Any = -numpy.inf
ACTION_HIGH: Any = numpy.inf
SIGMA: Any = None
TABLE: Any = None
LAYERS: list[tuple[Any, Any]] = []
