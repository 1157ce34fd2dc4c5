"""Rules that move the weights after each pattern, in random order."""

from dataclasses import dataclass, field, replace

import numpy as np

from nncore import kernel
from nncore.arrays import Floats
from nncore.kernel import DescentStep, Patterns
from nncore.network import Network
from nncore.training import Trainer


@dataclass
class Backpropagation(Trainer):
    """The generalised delta rule with momentum (Stepanov, 2013; Brenych and Tymoshchuk)."""

    name = "backpropagation"
    rate: float = 0.003
    momentum: float = 0.5
    _moves: Floats | None = field(default=None, init=False, repr=False)

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        if self._moves is None:
            self._moves = np.zeros_like(net.weights)
        order = rng.permutation(len(patterns.labels))
        step = DescentStep(np.float32(self.rate), np.float32(self.momentum))
        return kernel.descent_epoch(
            kernel.shape_of(net), net.weights, self._moves, patterns, order, True, step
        )[0]


@dataclass
class Perceptron(Backpropagation):
    """`w += rate * (target - output) * x`, for step or sign outputs and no hidden layer."""

    name = "perceptron"
    momentum: float = 0.0


@dataclass
class Delta(Backpropagation):
    """Widrow and Hoff's rule: behind a step or sign output, the error is that of the weighted sum."""

    name = "delta"
    momentum: float = 0.0

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        if net.output_activation == "step":  # its threshold is 0, so the sums aim at -1 and 1
            patterns = patterns._replace(targets=2 * patterns.targets - 1)
        if net.output_activation in ("step", "sign"):
            net = replace(net, output_activation="linear")
        return super().epoch(net, patterns, rng)
