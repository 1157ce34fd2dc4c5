"""The net: a stack of dense layers in one flat float32 vector. Needs only NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from nncore.arrays import Floats

Activation = Literal["linear", "relu", "tanh", "sigmoid", "step", "sign", "softmax"]


def _softmax(sums: Floats, slope: float) -> Floats:
    powers = np.exp(sums - sums.max(axis=0))
    return powers / powers.sum(axis=0)  # type: ignore[no-any-return]


# Each takes sums of shape (neurons, patterns). It may overwrite them. The order gives the kernel's codes.
ACTIVATIONS: dict[Activation, Callable[[Floats, float], Floats]] = {
    "linear": lambda sums, slope: sums,
    "relu": lambda sums, slope: np.maximum(sums, 0, out=sums),
    "tanh": lambda sums, slope: np.tanh(sums),
    "sigmoid": lambda sums, slope: 0.5 + 0.5 * np.tanh(0.5 * slope * sums),
    "step": lambda sums, slope: (sums > 0).astype(sums.dtype),
    "sign": lambda sums, slope: np.where(sums > 0, 1, -1).astype(sums.dtype),
    "softmax": _softmax,
}


@dataclass(frozen=True, eq=False)
class Network:
    """`sizes` runs from inputs to outputs. Softmax trains on cross-entropy, others on squared error."""

    sizes: tuple[int, ...]
    weights: Floats
    hidden_activation: Activation = "relu"
    output_activation: Activation = "softmax"
    slope: float = 1.0

    @property
    def outline(self) -> str:
        """Such as 6-9-1."""
        return "-".join(map(str, self.sizes))

    @property
    def layers(self) -> list[Floats]:
        """Views of the weights, each (neurons, inputs + 1), with the bias last."""
        shapes = [(neurons, inputs + 1) for inputs, neurons in pairwise(self.sizes)]
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        return [
            part.reshape(shape) for part, shape in zip(np.split(self.weights, ends[:-1]), shapes, strict=True)
        ]

    def with_layers(self, layers: list[Floats]) -> "Network":
        sizes = (self.sizes[0], *(len(layer) for layer in layers))
        weights = np.concatenate([layer.ravel() for layer in layers]).astype(np.float32)
        return replace(self, sizes=sizes, weights=weights)

    def copy(self) -> "Network":
        return replace(self, weights=self.weights.copy())

    def signals(self, inputs: Floats) -> list[Floats]:
        """Each layer's activations, (neurons, patterns), for `inputs` of shape (patterns, inputs)."""
        signals, layers = [inputs.T], self.layers
        for depth, layer in enumerate(layers, 1):
            sums = layer[:, :-1] @ signals[-1]
            sums += layer[:, -1:]
            activation = self.output_activation if depth == len(layers) else self.hidden_activation
            signals.append(ACTIVATIONS[activation](sums, self.slope))
        return signals[1:]

    def outputs(self, inputs: Floats) -> Floats:
        """(patterns, outputs)"""
        return self.signals(inputs)[-1].T


def new_network(
    sizes: tuple[int, ...],
    rng: np.random.Generator,
    output_bias: Floats | float = 0.0,
    hidden_activation: Activation = "relu",
    output_activation: Activation = "softmax",
    slope: float = 1.0,
    uniform: float | None = None,
) -> Network:
    """Output weights start near zero, so the untrained net answers with its output biases.

    With `uniform`, every weight and bias starts between plus and minus that, as in the published systems.
    """
    shapes = [(neurons, inputs + 1) for inputs, neurons in pairwise(sizes)]
    layers: list[Floats]
    if uniform is None:
        layers = [rng.normal(0, (shape[1] - 1) ** -0.5, shape) for shape in shapes]
        layers[-1] *= 0.01
        layers[-1][:, -1] = output_bias
    else:
        layers = [rng.uniform(-uniform, uniform, shape) for shape in shapes]
    return Network(sizes, np.zeros(0), hidden_activation, output_activation, slope).with_layers(layers)
