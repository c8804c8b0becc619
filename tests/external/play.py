"""Plays an exported policy in Gymnasium, and prints its mean return and standard error.

    play.py ID EPISODES STEPS, with policy.py in the current folder
"""

import runpy
import sys

import gymnasium
import numpy

name, episodes, steps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
act = runpy.run_path("policy.py")["act"]
act.__globals__["random"] = numpy.random.default_rng(0)
env = gymnasium.make(name)
returns = numpy.zeros(episodes)
for episode in range(episodes):
    observation, _ = env.reset(seed=episode)
    for _ in range(steps):
        action = act(observation)
        assert name == "Pendulum-v1" or env.action_space.contains(action), action
        observation, reward, terminated, truncated, _ = env.step(action)
        returns[episode] += reward
        if terminated or truncated:
            break
print(returns.mean(), returns.std(ddof=1) / episodes**0.5)
