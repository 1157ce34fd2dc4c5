"""The published systems' inputs: a window of plain values, with no anchor and no direct links.

Each series is put on its own range so far, so that series of any size share a net and nothing looks ahead.
"""

from collections.abc import Mapping

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.frame import Frame
from nncore.inputs.drivers import visible_days
from nncore.inputs.sheet import DRIVER, NO_CHANGE, RECENT, UNTRAINED, Column, Sheet, Use
from nncore.panel import Panel
from nncore.rows import Rows

STEP = Column("steps ahead", "step", Use.HIDDEN)


def add_level_inputs(sheet: Sheet, panel: Panel, rows: Rows, at: Ints, window: int) -> None:
    low, width = _range_so_far(panel, at)
    naive = sheet.frames[NO_CHANGE]
    floor = np.where((naive.power == 0) & (low > 0), 0, naive.floor)
    nothing = np.zeros(len(rows))
    sheet.frames[UNTRAINED] = Frame(1.0, low, width, nothing, floor, nothing, nothing)
    for lag in range(window):
        values = panel.values[np.maximum(at - lag, panel.offsets[rows.series])]
        sheet.add(RECENT, f"{lag} days back", Use.HIDDEN, (values - low) / width)
    sheet.add(STEP.group, STEP.name, STEP.use, np.log(rows.step) / 3)


def add_driver_levels(sheet: Sheet, drivers: Panel, lags: Mapping[str, int], rows: Rows) -> None:
    for name, lag in lags.items():
        driver = drivers.select([name])
        at = driver.as_of(np.zeros(len(rows), np.int64), visible_days(driver, lag, rows.origin))
        low, width = _range_so_far(driver, at)
        sheet.add(DRIVER + name, "level", Use.HIDDEN, (driver.values[at] - low) / width)


def _range_so_far(panel: Panel, at: Ints) -> tuple[Floats, Floats]:
    tracks = np.split(panel.values, panel.offsets[1:-1])
    low, high = (
        np.concatenate([pick.accumulate(t) for t in tracks])[at] for pick in (np.minimum, np.maximum)
    )
    return low, high - low + 1e-30
