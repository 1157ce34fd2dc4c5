"""FORECAST's stage IV: train no further than recognition needs (Oleshko, 2005).

The kernel skips recognised patterns and outputs inside their zone. The bound on the local error, the test
for a stall and the step's floor are our own.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from nncore import kernel
from nncore.arrays import Ints
from nncore.kernel import DescentStep, Patterns
from nncore.network import Network
from nncore.presets import MARGINS, Design
from nncore.training import Trainer, loss_of

_STALL = 1e-4
_CUT = 0.5
_LOWEST_STEP = 0.01  # as a share of the first


@dataclass
class Sufficiency(Trainer):
    """Updates after each pattern. The first step is the best of `rate` times each of `trials`."""

    name = "sufficiency"
    online: ClassVar[bool] = True
    rate: float = 1.0
    margins: tuple[float, float] = MARGINS
    trials: tuple[float, ...] = (0.5, 1.0, 1.5)
    steps: list[float] = field(default_factory=list, init=False)  # of each epoch so far
    skipped: list[float] = field(
        default_factory=list, init=False
    )  # each epoch's share of recognised patterns
    _losses: list[float] = field(default_factory=list, init=False, repr=False)

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        order = rng.permutation(len(patterns.labels))
        steps = [self._next_step()] if self.steps else [self.rate * trial for trial in self.trials]
        nets = [net.copy() for _ in steps]
        results = [self._pass(tried, patterns, order, step) for tried, step in zip(nets, steps, strict=True)]
        best = (
            int(np.nan_to_num([loss_of(n, patterns) for n in nets], nan=np.inf).argmin()) if nets[1:] else 0
        )
        net.weights[:], (loss, taught) = nets[best].weights, results[best]
        self.steps.append(steps[best])
        self.skipped.append(1 - taught / len(order))
        self._losses.append(loss)
        self.finished = taught == 0
        return loss

    def _next_step(self) -> float:
        falling = len(self._losses) < 2 or self._losses[-1] < self._losses[-2] * (1 - _STALL)
        return self.steps[-1] if falling else max(self.steps[-1] * _CUT, self.steps[0] * _LOWEST_STEP)

    def _pass(self, net: Network, patterns: Patterns, order: Ints, rate: float) -> tuple[float, int]:
        moves = np.zeros_like(net.weights)
        step = DescentStep(*np.array([rate, 0, *self.margins], np.float32))
        result = kernel.descent_epoch(
            kernel.shape_of(net), net.weights, moves, patterns, order, self.online, step
        )
        if not self.online:
            net.weights[:] += moves
        return result


class BatchSufficiency(Sufficiency):
    """Updates once an epoch, from the accumulated errors."""

    name = "sufficiency-batch"
    online = False


def actualiser(design: Design) -> Sufficiency | None:
    """FORECAST's own way to take in new days: the new patterns alone, here at the lowest step."""
    for rule in (Sufficiency, BatchSufficiency):
        if rule.name == design.trainer:
            return rule(design.rate or rule.rate, design.margins, trials=(_LOWEST_STEP,))
    return None
