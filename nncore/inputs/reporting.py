"""Inputs for prices: a company reports every 13 weeks, mostly on the same weekday, and its price jumps."""

import numpy as np

from nncore.arrays import Floats
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import Sheet, Use
from nncore.rows import Rows

_QUARTER, _WEEK = 91, 7
_QUARTERS = 16
_FADE = 0.92


def add_reporting_inputs(sheet: Sheet, changes: Changes, rows: Rows) -> None:
    """How often the series jumped, apart from the others, a whole number of quarters before the day."""
    panel = changes.panel
    alone = changes.scaled - changes.job_mean(changes.scaled)[changes.day]
    first = int(panel.days.min()) - _WEEK
    days = max(int(rows.day.max()), int(panel.days.max())) + _WEEK + 1 - first
    jumps, yearly, quarterly = np.zeros((3, len(panel), days), np.float32)
    jumps[panel.series, panel.days - first] = (np.abs(alone) - 1.5).clip(0, 3)
    for back in range(1, _QUARTERS + 1):
        total = quarterly if back % 4 else yearly
        total[:, back * _QUARTER :] += _FADE**back * jumps[:, : -back * _QUARTER]
    cells = rows.series * days + (rows.day - first)
    weight = (rows.day - rows.origin <= _QUARTER - _WEEK) / np.sqrt(rows.step, dtype=np.float32)

    def around(total: Floats, *shifts: int) -> Floats:
        return np.log1p(sum(total.take(cells + shift) for shift in shifts) / np.float32(len(shifts))) * weight

    for name, total in (("years", yearly), ("quarters", quarterly)):
        sheet.add("reporting days", name, Use.SHAPE, around(total, 0))
        sheet.add("reporting days", f"{name}, a day off", Use.SHAPE, around(total, -1, 1))
        sheet.add("reporting days", f"{name}, a week off", Use.SHAPE, around(total, -_WEEK, _WEEK))
