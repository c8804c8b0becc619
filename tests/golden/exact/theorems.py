"""Writes theorems.json: the theorems' constants along exact runs on garnet5, from dense matrices.

It shares no code with polgrad, and takes each constant from its definition.
Run it in this folder, with numpy.
"""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MODEL = json.loads(Path("garnet5.json").read_text())
P, REWARD, RHO, PHI = (np.array(MODEL[key]) for key in ("P", "r", "rho", "phi"))
GAMMA = MODEL["gamma"]
STATES, ACTIONS = REWARD.shape
PHI = PHI.reshape(STATES, ACTIONS, -1)
D_STAR = np.array(MODEL["d_star"])
PI_STAR = np.eye(ACTIONS)[MODEL["optimal_action"]]
NU_STAR = np.outer(D_STAR, np.ones(ACTIONS) / ACTIONS)
UPDATES = 8


def mean_square(weights: Array, values: Array) -> float:
    return float((weights * values**2).sum())


def gram(weights: Array, rows: Array) -> Array:
    return np.einsum("sa,sai,saj->ij", weights, rows, rows)


class Iterate:
    def __init__(self, theta: Array) -> None:
        odds = np.exp(PHI @ theta)
        self.pi = odds / odds.sum(1, keepdims=True)
        inverse = np.linalg.inv(
            np.eye(STATES) - GAMMA * np.einsum("sa,sat->st", self.pi, P)
        )
        values = inverse @ (self.pi * REWARD).sum(1)
        self.q = REWARD + GAMMA * P @ values
        self.advantage = self.q - values[:, None]
        self.gap = MODEL["J_star"] - RHO @ values
        self.d = (1 - GAMMA) * RHO @ inverse
        self.nu = self.d[:, None] * self.pi
        self.psi = PHI - np.einsum("sa,sai->si", self.pi, PHI)[:, None]
        self.gradient = np.einsum("sa,sai->i", self.nu * self.advantage, self.psi) / (
            1 - GAMMA
        )

    def regression(self, of_values: bool) -> tuple[Array, Array]:
        return (PHI, self.q) if of_values else (self.psi, self.advantage)

    def fit(self, of_values: bool, damping: float = 0) -> Array:
        rows, target = self.regression(of_values)
        matrix = gram(self.nu, rows) + damping * np.eye(PHI.shape[2])
        return np.linalg.solve(
            matrix, np.einsum("sa,sai->i", self.nu * target, rows)
        ) / (1 - GAMMA)

    def misfit(self, of_values: bool) -> Array:
        rows, target = self.regression(of_values)
        return (1 - GAMMA) * rows @ self.fit(of_values) - target


def follow(step: Callable[[Iterate, int], Array]) -> list[Iterate]:
    theta = np.zeros(PHI.shape[2])
    path = [Iterate(theta)]
    for k in range(UPDATES):
        theta = theta + step(path[-1], k)
        path.append(Iterate(theta))
    return path


def concentration(last: Iterate, now: Iterate) -> float:
    others = ((now.d, now.pi), (now.d, last.pi), (D_STAR, last.pi), (D_STAR, PI_STAR))
    return max(mean_square(last.nu, d[:, None] * pi / last.nu) for d, pi in others)


def condition(at: Iterate, of_values: bool) -> float:
    rows = at.regression(of_values)[0]
    return float(
        np.linalg.eigvals(
            np.linalg.solve(gram(at.nu, rows), gram(NU_STAR, rows))
        ).real.max()
    )


def solver_error(at: Iterate, of_values: bool, damping: float) -> float:
    difference = at.fit(of_values, damping) - at.fit(of_values)
    return mean_square(at.nu, (1 - GAMMA) * at.regression(of_values)[0] @ difference)


def linear_rate(of_values: bool) -> dict[str, float]:
    eta, damping = 0.05, 0.01
    path = follow(lambda at, k: eta / GAMMA**k * at.fit(of_values, damping))
    c = {
        "kl_0": float(np.log(ACTIONS)),
        "theta_rho": float((D_STAR / RHO).max() / (1 - GAMMA)),
        "eps_bias": max(mean_square(NU_STAR, at.misfit(of_values)) for at in path[:-1]),
        "eps_approx": max(mean_square(at.nu, at.misfit(of_values)) for at in path[:-1]),
        "eps_stat": max(solver_error(at, of_values, damping) for at in path[:-1]),
        "C_rho": max(mean_square(D_STAR, at.d / D_STAR) for at in path),
        "C_nu": max(concentration(path[k], path[k + 1]) for k in range(UPDATES)),
        "kappa": max(condition(at, of_values) for at in path[:-1]),
    }
    theta = c["theta_rho"]
    transferred = (
        ACTIONS**0.5
        * (theta * c["C_rho"] ** 0.5 + 1)
        * (c["eps_bias"] ** 0.5 + (c["kappa"] * c["eps_stat"]) ** 0.5)
    )
    own = (
        c["C_nu"] ** 0.5 * (theta + 1) * (c["eps_approx"] ** 0.5 + c["eps_stat"] ** 0.5)
    )
    c["floor_term"] = (1 + of_values) * min(transferred, own) / (1 - GAMMA)
    c["start_term"] = (1 - 1 / theta) ** UPDATES * (
        path[0].gap + c["kl_0"] / (eta * (theta - 1))
    )
    c["measured"] = path[-1].gap
    return c


def plain_gradient() -> dict[str, dict[str, float]]:
    path = follow(lambda at, _: 1e-4 * at.gradient)
    gaps = np.array([at.gap for at in path])
    slopes = np.array([at.gradient @ at.gradient for at in path])
    widest = np.linalg.norm(PHI[:, :, None] - PHI[:, None], axis=-1).max()
    mu_f = min(np.linalg.eigvalsh(gram(at.nu, at.psi))[0] for at in path)
    bias = max(mean_square(D_STAR[:, None] * PI_STAR, at.misfit(False)) for at in path)
    return {
        "abc": {"measured": slopes[:-1].mean(), "gap_0": gaps[0]},
        "domination": {"measured": gaps[-1], "mu": (slopes / (4 * gaps**2)).min()},
        "pl": {"mu": (slopes / (2 * gaps)).min()},
        "fisher": {"mu_F": mu_f, "eps_bias": bias, "mu": (mu_f / (2 * widest)) ** 2},
        "4.6": {
            "measured": gaps[:-1].mean(),
            "G": widest,
            "mu_F": mu_f,
            "bias_term": bias**0.5 / (1 - GAMMA),
        },
    }


GOLDEN = {
    "pg eta=1e-4": plain_gradient(),
    "npg eta=0.05 damping=0.01 schedule=geometric": {"linear": linear_rate(False)},
    "q-npg eta=0.05 damping=0.01 schedule=geometric": {"linear": linear_rate(True)},
}
Path("theorems.json").write_text(json.dumps(GOLDEN, indent=1) + "\n")
