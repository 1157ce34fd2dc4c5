"""Days that are special before any history says so: the festive weeks, and a country's public holidays."""

import numpy as np

from nncore.almanac import Almanac
from nncore.arrays import Floats, Ints, Mask
from nncore.inputs.grid import FlowGrid
from nncore.inputs.sheet import Sheet, Use
from nncore.inputs.smoothing import average
from nncore.rows import Rows

_FESTIVE, _PUBLIC = "festive weeks", "public holidays"


def is_year_end(facts: Almanac) -> Mask:
    return (facts.date >= 1224) | (facts.date <= 102)


def add_festive_inputs(sheet: Sheet, grid: FlowGrid, rows: Rows, first_year: Floats) -> None:
    origin, day = grid.cells(rows.series, rows.origin), rows.day - grid.first
    date, from_easter = grid.facts.date, grid.facts.from_easter
    festive = (date >= 1222) | (date <= 107) | ((from_easter >= -6) & (from_easter <= 2))
    for name, marks in (("festive", festive), ("year end", is_year_end(grid.facts))):
        sheet.add(_FESTIVE, name, Use.ALL, marks[day])
        sheet.add(_FESTIVE, f"first {name}", Use.LOCATION, marks[day] * first_year)
    # The level of those weeks says little about the weeks after.
    ordinary = grid.judged * np.where(festive, np.float32(0.02), np.float32(1))
    without, within = (average(grid.adjusted, 5, seen, grid.levels[120]) for seen in (ordinary, grid.judged))
    rebound = (without.take(origin) - within.take(origin)) / grid.scale.take(origin)
    sheet.add(_FESTIVE, "rebound", Use.LOCATION, rebound.clip(-8, 8) * ~festive[day])


def add_public_holiday_inputs(sheet: Sheet, grid: FlowGrid, rows: Rows, public: Ints) -> None:
    origin, day = grid.cells(rows.series, rows.origin), rows.day - grid.first
    profile = grid.profile.take(grid.latest_weekday(rows, rows.day)) / grid.scale.take(origin)
    away = (grid.raw - grid.level).clip(-60 * grid.scale, 60 * grid.scale) / grid.scale
    for name, days in (("public", public), ("before public", public - 1), ("after public", public + 1)):
        marks = np.isin(grid.facts.days, days).astype(np.float32)
        usual = average(away, 730, grid.seen * marks).take(origin)
        has_seen_one = average(grid.seen * marks, 730).take(origin) > 0
        sheet.add(_PUBLIC, name, Use.ALL, marks[day])
        sheet.add(_PUBLIC, f"own {name}", Use.LOCATION, marks[day] * has_seen_one * (usual - profile))
