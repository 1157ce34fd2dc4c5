"""Inputs for balances: pay days and tax days come back, and a balance is steered toward its usual level."""

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import Sheet, Use
from nncore.rows import WARM_UP, Rows

_LARGEST_MOVE = 8


def add_cycle_inputs(sheet: Sheet, changes: Changes, rows: Rows, at: Ints) -> None:
    """What the series did over the same stretch of earlier weeks, months and years."""
    panel = changes.panel
    first = int(panel.days.min())
    facts = almanac(first, int(max(panel.days.max(), rows.day.max())))
    daily = panel.as_of(np.arange(len(panel))[:, None], facts.days[None])
    values, sizes = panel.values[daily], np.sqrt(changes.size(60)[daily], dtype=np.float64)
    unit = np.sqrt(changes.scale[at] * rows.step.astype(np.float64))
    line, born = rows.series * len(facts.days) - first, panel.days[panel.offsets[rows.series]]

    def move_over(counterparts: Ints) -> Floats:
        """Each row's scaled move, over whether it is usable."""
        begin, end = counterparts[rows.origin - first], counterparts[rows.day - first]
        usable = (begin >= born + WARM_UP) & (end <= rows.origin)
        begin, end = line + np.maximum(begin, first), line + np.maximum(end, first)
        move = (values.take(end) - values.take(begin)) / (sizes.take(end) * unit)
        return np.stack([move.clip(-_LARGEST_MOVE, _LARGEST_MOVE) * usable, usable]).astype(np.float32)

    by_month = {back: move_over(facts.same_date(back)) for back in (1, 2, 3, 4, 5, 6, 9, 12, 24, 36, 48)}
    for group, name, stretches in (
        ("weekday", "weeks", [move_over(facts.days - 7 * back) for back in range(1, 13)]),
        ("month", "months", [by_month[back] for back in range(1, 7)]),
        ("month", "quarters", [by_month[back] for back in (3, 6, 9)]),
        ("year", "last year", [by_month[12]]),
        ("year", "years", [by_month[back] for back in (12, 24, 36, 48)]),
        ("year", "year by weeks", [move_over(facts.days - 364 * back) for back in (1, 2)]),
    ):
        moves, usable = np.stack(stretches, axis=1)
        count = usable.sum(axis=0)
        sheet.add(group, name, Use.LOCATION, moves.sum(axis=0) / (count + 0.5))
        sheet.add(group, f"{name} size", Use.SPREAD, np.log((np.abs(moves).sum(axis=0) + 1) / (count + 1)))

    path = panel.values - panel.values[panel.offsets[panel.series]]
    for half_life in (20, 120):
        gap = (path - changes.average(path, half_life))[at] / changes.size(60)[at]
        sheet.add("reversion", f"gap {half_life}", Use.LOCATION, gap * np.sqrt(rows.step) / half_life)
