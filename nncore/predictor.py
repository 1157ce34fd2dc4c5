"""Fitted weights that turn a sheet of inputs into quantiles. Needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.baselines import Baseline
from nncore.classes import Classes
from nncore.direct import Direct
from nncore.frame import Frame
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import UNTRAINED, Sheet
from nncore.network import Network
from nncore.table import LEVELS, MEDIAN

NET = "net"
_HIDDEN_REACH = 3


def hidden_inputs(sheet: Sheet, keys: tuple[str, ...]) -> Floats:
    """(patterns, inputs)"""
    return np.ascontiguousarray(sheet.matrix(keys).clip(-_HIDDEN_REACH, _HIDDEN_REACH).T)


@dataclass(frozen=True, eq=False)
class Predictor:
    recipe: Recipe
    direct: Direct
    hidden_keys: tuple[str, ...]
    classes: Classes
    nets: tuple[Network, ...]
    epochs: tuple[int, ...]  # that each net was trained for
    baselines: dict[str, Baseline]
    spread: float = 1.0  # calibrated on unseen days

    def frame(self, sheet: Sheet) -> Frame:
        return sheet.frames[UNTRAINED].adjusted(*self.direct(sheet))

    def probabilities(self, sheet: Sheet) -> Floats:
        inputs = hidden_inputs(sheet, self.hidden_keys)
        return np.mean([net.outputs(inputs) for net in self.nets], axis=0)  # type: ignore[no-any-return]

    def quantiles(self, sheet: Sheet, steps: Ints, who: str = NET, widening: Floats | float = 1.0) -> Floats:
        """(rows, levels) in the series' units, from the net or from the baseline named `who`."""
        if who == NET:
            frame, targets = self.frame(sheet), self.classes.quantiles(self.probabilities(sheet), LEVELS)
            widening = widening * self.spread
        else:
            frame, targets = sheet.frames[who], self.baselines[who].quantiles(steps)
        return frame.to_values(widened(targets, widening))


def widened(quantiles: Floats, factor: Floats | float) -> Floats:
    median = quantiles[:, [MEDIAN]]
    return median + (quantiles - median) * np.reshape(factor, (-1, 1))
