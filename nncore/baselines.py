"""Forecasts that need no training: a frame, and the quantiles of its past misses."""

from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats, Ints, sample_quantiles
from nncore.inputs.sheet import UNTRAINED, Sheet
from nncore.table import LEVELS, MEDIAN

_MOST_MISSES = 30_000
_FEWEST_MISSES = 50


@dataclass(frozen=True, eq=False)
class Baseline:
    """Row k of `table` serves the steps from 4**k up to 4**(k + 1)."""

    table: Floats

    def quantiles(self, steps: Ints) -> Floats:
        return np.asarray(self.table[_band(steps).clip(0, len(self.table) - 1)])


def _band(steps: Ints) -> Ints:
    return (np.log2(steps) / 2).astype(np.int64)


def fit_baselines(sheet: Sheet, steps: Ints, outcomes: Floats) -> dict[str, Baseline]:
    some = slice(None, None, len(steps) // _MOST_MISSES + 1)
    bands, baselines = _band(steps[some]), {}
    members = [bands == band for band in range(bands.max() + 1)]
    for name, frame in sheet.frames.items():
        misses = frame[some].to_target(outcomes[some])
        table = np.array(
            [sample_quantiles(misses[m] if m.sum() >= _FEWEST_MISSES else misses, LEVELS) for m in members]
        )
        # A naive forecast's median is the repeated value itself.
        baselines[name] = Baseline(table if name == UNTRAINED else table - table[:, [MEDIAN]])
    return baselines
