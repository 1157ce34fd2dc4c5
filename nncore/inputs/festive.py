"""Days that are special before any history says so: the festive weeks, and a country's public holidays."""

import numpy as np

from nncore.almanac import Almanac
from nncore.arrays import Ints, Mask
from nncore.inputs.sheet import FESTIVE, Sheet, Use
from nncore.inputs.smoothing import average
from nncore.inputs.view import View

_PUBLIC = "public holidays"


def is_year_end(facts: Almanac) -> Mask:
    return (facts.date >= 1224) | (facts.date <= 102)


def add_festive_inputs(sheet: Sheet, view: View) -> None:
    grid, origin, day = view.grid, view.origin, view.day
    date, from_easter = grid.facts.date, grid.facts.from_easter
    festive = (date >= 1222) | (date <= 107) | ((from_easter >= -6) & (from_easter <= 2))
    for name, marks in (("festive", festive), ("year end", is_year_end(grid.facts))):
        sheet.add(FESTIVE, name, Use.ALL, marks[day])
        sheet.add(FESTIVE, f"first {name}", Use.LOCATION, marks[day] * view.first_year)
    # The level of those weeks says little about the weeks after.
    ordinary = grid.judged * np.where(festive, np.float32(0.02), np.float32(1))
    without = average(grid.adjusted, 5, ordinary, grid.levels[120])
    within = grid.average(grid.adjusted, 5, grid.levels[120])
    rebound = (without.take(origin) - within.take(origin)) / view.scale
    sheet.add(FESTIVE, "rebound", Use.LOCATION, rebound.clip(-8, 8) * ~festive[day])


def add_public_holiday_inputs(sheet: Sheet, view: View, public: Ints) -> None:
    grid, origin, day = view.grid, view.origin, view.day
    profile, away = view.profile / view.scale, grid.scaled(grid.raw - grid.level, 60)
    for name, days in (("public", public), ("before public", public - 1), ("after public", public + 1)):
        marks = np.isin(grid.facts.days, days).astype(np.float32)
        usual = average(away, 730, grid.seen * marks).take(origin)
        has_seen_one = view.on(average(grid.seen * marks, 730), view.origin_day) > 0
        sheet.add(_PUBLIC, name, Use.ALL, marks[day])
        sheet.add(_PUBLIC, f"own {name}", Use.LOCATION, marks[day] * has_seen_one * (usual - profile))
