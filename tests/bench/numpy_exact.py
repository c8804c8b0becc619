"""The peer for the exact quantities: w* of a tabular softmax policy by dense solves in numpy.

Prints the seconds that one takes on a deterministic model of Taxi's size. Dense solves take the
same time whatever the transitions are.
"""
import statistics
import timeit

import numpy as np

STATES, ACTIONS, GAMMA = 500, 6, 0.99
rng = np.random.default_rng(1)
P = np.eye(STATES)[rng.integers(STATES, size=(STATES, ACTIONS))]
r, theta = rng.normal(size=(2, STATES, ACTIONS))


def natural_gradient() -> np.ndarray:
    pi = np.exp(theta - theta.max(1, keepdims=True))
    pi /= pi.sum(1, keepdims=True)
    V = np.linalg.solve(np.eye(STATES) - GAMMA * np.einsum("sa,sat->st", pi, P), (pi * r).sum(1))
    Q = r + GAMMA * (P @ V)
    return (Q - Q.mean(1, keepdims=True)) / (1 - GAMMA)


print(statistics.median(timeit.repeat(natural_gradient, number=1, repeat=30)))
