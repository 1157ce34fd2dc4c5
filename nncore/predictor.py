"""Fitted weights that turn a sheet of inputs into quantiles. Needs only NumPy."""

from dataclasses import dataclass, replace

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.baselines import Baseline
from nncore.classes import Classes
from nncore.coding import Coding
from nncore.direct import Direct
from nncore.frame import Frame
from nncore.inputs.levels import STEP
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import UNTRAINED, Sheet
from nncore.inputs.starting_net import starting_shape, trust_in
from nncore.network import Network
from nncore.rows import Rows
from nncore.table import LEVELS, MEDIAN

NET = "net"
_HIDDEN_REACH = 3


def hidden_inputs(sheet: Sheet, keys: tuple[str, ...]) -> Floats:
    """(patterns, inputs)"""
    inputs = np.stack(sheet.by_keys(keys), axis=1) if keys else np.zeros((len(sheet), 0), np.float32)
    return np.asarray(inputs.clip(-_HIDDEN_REACH, _HIDDEN_REACH, out=inputs))


@dataclass(frozen=True, eq=False)
class Predictor:
    """With a regression head the nets move the frame, and the classes describe their unseen errors."""

    recipe: Recipe
    direct: Direct | None  # the published systems have no direct links
    hidden_keys: tuple[str, ...]
    coding: Coding
    classes: Classes
    nets: tuple[Network, ...]
    epochs: tuple[int, ...]  # that each net was trained for
    baselines: dict[str, Baseline]
    spread: float = 1.0  # calibrated on unseen days
    error_growth: float = 0.0  # of a regression on plain values, with the step ahead
    trust: float = 1.0  # in the nets, against the classes' plain shares

    def tempered(self, rows: Rows) -> "Predictor":
        """A short history shows one stretch of a flow's ways, so the starting net's shape keeps a share."""
        if not self.recipe.leans_on_net or self.coding.target:
            return self
        trust = trust_in(rows)
        return replace(self, classes=self.classes.blended(starting_shape, trust), trust=trust)

    def net_frame(self, sheet: Sheet) -> Frame:
        """The frame of the target that the nets learn."""
        frame = sheet.frames[UNTRAINED]
        return frame.adjusted(*self.direct(sheet)) if self.direct else frame

    def frame(self, sheet: Sheet) -> Frame:
        """The frame that the classes lie in."""
        if not self.coding.target:
            return self.net_frame(sheet)
        spread = np.exp(self.error_growth * sheet.columns[STEP]) if self.error_growth else np.ones(len(sheet))
        return self.net_frame(sheet).adjusted(self.coding.target.restored(self._outputs(sheet))[:, 0], spread)

    def probabilities(self, sheet: Sheet) -> Floats:
        if self.coding.target:
            return np.tile(self.classes.shares, (len(sheet), 1))
        learned = self.coding.probabilities(self._outputs(sheet), self.classes)
        return learned + (1 - self.trust) * (self.classes.shares - learned) if self.trust < 1 else learned

    def with_errors_on(self, sheet: Sheet, outcomes: Floats) -> "Predictor":
        """A regression's intervals, from days that its weights have not seen."""
        predictor = self
        if STEP.key in self.hidden_keys:
            sizes = np.abs(self.frame(sheet).to_target(outcomes))
            steps = sheet.columns[STEP] - sheet.columns[STEP].mean()
            growth = steps @ np.log(sizes + 0.1 * sizes.mean() + 1e-12) / (steps @ steps + 1e-12)
            predictor = replace(self, error_growth=max(float(growth), 0.0))
        return replace(
            predictor, classes=Classes.of(predictor.frame(sheet).to_target(outcomes), self.classes.bounds)
        )

    def _outputs(self, sheet: Sheet) -> Floats:
        inputs = self.coding.net_inputs(hidden_inputs(sheet, self.hidden_keys))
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
    return median + (quantiles - median) * np.reshape(factor, (-1, 1))  # type: ignore[no-any-return]
