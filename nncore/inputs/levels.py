"""The published systems' inputs: a window of plain values, with no anchor and no direct links.

Each series is put on its own range so far, so that series of any size share a net and nothing looks ahead.
"""

from collections.abc import Iterable

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.frame import Frame
from nncore.inputs.sheet import DRIVER, NO_CHANGE, RECENT, UNTRAINED, Sheet, Use
from nncore.panel import Panel
from nncore.rows import Rows


def add_level_inputs(sheet: Sheet, panel: Panel, rows: Rows, at: Ints, window: int) -> None:
    low, width = _range_so_far(panel, at)
    naive = sheet.frames[NO_CHANGE]
    floor = np.where((naive.power == 0) & (low > 0), 0, naive.floor)
    sheet.frames[UNTRAINED] = Frame(1.0, low, width, np.zeros(len(rows)), floor)
    for lag in range(window):
        values = panel.values[np.maximum(at - lag, panel.offsets[rows.series])]
        sheet.add(RECENT, f"{lag} days back", Use.HIDDEN, (values - low) / width)
    sheet.add("steps ahead", "step", Use.HIDDEN, np.log(rows.step) / 3)


def add_driver_levels(sheet: Sheet, drivers: Panel, names: Iterable[str], rows: Rows) -> None:
    for name in names:
        driver = drivers.select([name])
        at = driver.as_of(np.zeros(len(rows), np.int64), rows.origin)
        low, width = _range_so_far(driver, at)
        sheet.add(DRIVER + name, "level", Use.HIDDEN, (driver.values[at] - low) / width)


def _range_so_far(panel: Panel, at: Ints) -> tuple[Floats, Floats]:
    tracks = np.split(panel.values, panel.offsets[1:-1])
    low, high = (np.concatenate([pick.accumulate(t) for t in tracks])[at] for pick in (np.minimum, np.maximum))
    return low, high - low + 1e-30
