"""Levenberg-Marquardt: `dw = -(J'J + mu*I)^-1 J'e`, for small nets with squared error (Somaras, 2009)."""

from dataclasses import dataclass

import numpy as np

from nncore import kernel
from nncore.arrays import Floats, Ints
from nncore.errors import SettingsError
from nncore.kernel import Patterns
from nncore.network import Network
from nncore.training import Trainer, loss_of

MOST_WEIGHTS = 2000
MOST_WORK = 1e11  # rows of J times weights squared: a few seconds an epoch
_CHUNK = 1024
_FACTOR, _LEAST_DAMPING, _MOST_DAMPING = 0.1, 1e-12, 1e10


@dataclass
class LevenbergMarquardt(Trainer):
    name = "levenberg-marquardt"
    damping: float = 0.01

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        _require_tractable(net, len(patterns.labels))
        curvature, gradient = normal_equations(net, patterns)
        start, loss = net.weights.copy(), loss_of(net, patterns)
        while self.damping <= _MOST_DAMPING:
            net.weights[:] = start - np.linalg.solve(curvature + self.damping * np.eye(len(start)), gradient)
            if (reached := loss_of(net, patterns)) < loss:
                self.damping = max(self.damping * _FACTOR, _LEAST_DAMPING)
                return reached
            self.damping /= _FACTOR
        net.weights[:], self.finished = start, True
        return loss


def _require_tractable(net: Network, patterns: int) -> None:
    weights = len(net.weights)
    if net.output_activation in ("softmax", "step", "sign"):
        raise SettingsError(
            f"levenberg-marquardt needs a smooth squared error, not {net.output_activation} outputs"
        )
    most = min(MOST_WEIGHTS, int(np.sqrt(MOST_WORK / (patterns * net.sizes[-1]))))
    if weights > most:
        raise SettingsError(
            f"the {net.outline} net is too large for levenberg-marquardt: it has "
            f"{weights:,} weights, and {most:,} is the limit on {patterns:,} patterns; "
            "use fewer hidden neurons or another trainer"
        )


def normal_equations(net: Network, patterns: Patterns) -> tuple[Floats, Floats]:
    """`J'J` and `J'e`, a chunk of patterns at a time, so that `J` is never held whole."""
    size, count = len(net.weights), len(patterns.labels)
    curvature, gradient = np.zeros((size, size)), np.zeros(size)
    for start in range(0, count, _CHUNK):
        for output in range(net.sizes[-1]):
            jacobian, misses = _jacobian(net, patterns, np.arange(start, min(start + _CHUNK, count)), output)
            curvature += jacobian @ jacobian.T
            gradient += jacobian @ misses
    return curvature, gradient


def _jacobian(net: Network, patterns: Patterns, rows: Ints, output: int) -> tuple[Floats, Floats]:
    """One output's derivatives, (weights, rows), by backpropagating an error of 1; and its misses."""
    shape, count = kernel.shape_of(net), len(rows)
    space = kernel.workspace(shape, count)
    kernel.forward(shape, net.weights, patterns, rows, space)
    errors = [space[1, depth, : size * count].reshape(size, count) for depth, size in enumerate(net.sizes)][
        1:
    ]
    signals = [
        space[0, depth, : (size + 1) * count].reshape(-1, count) for depth, size in enumerate(net.sizes)
    ]
    misses = errors[-1][output].astype(np.float64)
    errors[-1][:] = np.eye(net.sizes[-1])[:, [output]]
    kernel.backward(shape, net.weights, count, space, np.empty_like(net.weights))
    layers = [
        (error[:, None] * signal).reshape(-1, count) for error, signal in zip(errors, signals, strict=False)
    ]
    return np.concatenate(layers, dtype=np.float64), misses
