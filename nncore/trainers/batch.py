"""Rules that move the weights once an epoch, along the gradient of the mean loss (Somaras, 2009)."""

from dataclasses import dataclass, field

import numpy as np

from nncore import kernel
from nncore.arrays import Floats
from nncore.kernel import DescentStep, Patterns
from nncore.network import Network
from nncore.training import Trainer


def downhill(net: Network, patterns: Patterns) -> tuple[float, Floats]:
    """The mean loss, and minus its gradient."""
    direction, rows = np.zeros_like(net.weights), np.arange(len(patterns.labels))
    step = DescentStep(np.float32(1))
    loss, _ = kernel.descent_epoch(kernel.shape_of(net), net.weights, direction, patterns, rows, False, step)
    return loss, direction


@dataclass
class GradientDescent(Trainer):
    name = "gradient-descent"
    rate: float = 0.2
    # Where the net stands. The pass that judges one step also gives the next one's direction.
    _here: tuple[float, Floats] | None = field(default=None, init=False, repr=False)

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        loss, direction = self._here or downhill(net, patterns)
        before = net.weights.copy()
        net.weights[:] += self._move(direction)
        self._here = downhill(net, patterns)
        if not self._accepts(loss, self._here[0]):
            net.weights[:], self._here = before, (loss, direction)
        return self._here[0]

    def _move(self, direction: Floats) -> Floats:
        return self.rate * direction

    def _accepts(self, before: float, after: float) -> bool:
        return True


@dataclass
class SearchThenConverge(GradientDescent):
    """`rate / (1 + t / search)`, where `t` counts epochs from 0."""

    name = "search-then-converge"
    search: float = 100
    _done: int = field(default=0, init=False, repr=False)

    def _move(self, direction: Floats) -> Floats:
        rate = self.rate / (1 + self._done / self.search)
        self._done += 1
        return rate * direction


@dataclass
class BoldDriver(GradientDescent):
    """A better epoch raises the rate; a worse one is undone and halves it."""

    name = "bold-driver"
    growth: float = 1.05

    def _accepts(self, before: float, after: float) -> bool:
        better = after <= before
        self.rate *= self.growth if better else 0.5
        return better


@dataclass
class AdaptiveMomentum(BoldDriver):
    """The bold driver, adding a share of its last move. An undone epoch leaves no move to add."""

    name = "adaptive-momentum"
    momentum: float = 0.9
    _last: Floats | float = field(default=0.0, init=False, repr=False)

    def _move(self, direction: Floats) -> Floats:
        self._last = move = self.momentum * self._last + self.rate * direction
        return move

    def _accepts(self, before: float, after: float) -> bool:
        if not (better := super()._accepts(before, after)):
            self._last = 0.0
        return better
