"""Inputs for sales, withdrawals and counts: the next value starts from its weekday's usual level."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, Ints, weekday
from nncore.inputs.festive import add_festive_inputs, add_public_holiday_inputs
from nncore.inputs.grid import POWER, FlowGrid
from nncore.inputs.holidays import add_holiday_inputs
from nncore.inputs.last_year import add_last_year_inputs
from nncore.inputs.recent import add_error_inputs, add_usual_inputs
from nncore.inputs.sheet import NO_CHANGE, RECENT, UNTRAINED, Sheet, Use
from nncore.inputs.smoothing import average, weekday_average
from nncore.inputs.traits import add_trait_inputs
from nncore.inputs.view import View
from nncore.inputs.week_size import add_week_size_inputs
from nncore.inputs.yearly import EarlierYears, add_season_inputs
from nncore.panel import Panel
from nncore.rows import Rows

_NEIGHBOURS = 2  # days past the last row whose holidays still bear on it


def add_flow_inputs(sheet: Sheet, panel: Panel, rows: Rows, holidays: Ints, formulas: int) -> None:
    grid = FlowGrid(panel, int(rows.day.max()) + _NEIGHBOURS, formulas)
    view = View(grid, rows)
    anchor, scale = grid.base[rows.series] + view.level + view.profile, view.scale.astype(np.float64)
    whole = _whole_share(panel, view) * (formulas > 2)
    sheet.frames[UNTRAINED] = replace(
        sheet.frames[NO_CHANGE], power=POWER, anchor=anchor, scale=scale, whole=whole
    )
    sheet.add(RECENT, "room above zero", Use.SHAPE, np.log1p(np.abs(anchor) / scale).clip(0, 4) - 2)
    # A weekday that scatters more also swings more with the level and the season.
    weekday_error = view.ratio(weekday_average(grid.error, 20, grid.judged), view.weekday)
    sheet.add(RECENT, "error of the weekday", Use.SHAPE, weekday_error)
    swing, years = weekday_error.clip(-2, 2), EarlierYears(view)
    add_error_inputs(sheet, view)
    add_usual_inputs(sheet, view, swing)
    _add_week_and_month(sheet, view)
    add_festive_inputs(sheet, view)
    add_season_inputs(sheet, years, swing)
    add_holiday_inputs(sheet, years, formulas)
    add_last_year_inputs(sheet, years)
    add_week_size_inputs(sheet, years)
    add_trait_inputs(sheet, years)
    if len(holidays):
        add_public_holiday_inputs(sheet, view, holidays)


def _whole_share(panel: Panel, view: View) -> Floats:
    """Of the values other than zero. A small share is chance, and counts as none."""
    grid = view.grid
    is_whole = np.zeros(grid.shape, np.float32)
    is_whole.ravel()[grid.cells] = panel.values == panel.values.round()
    share = average(is_whole, 90, grid.seen - grid.is_zero).take(view.origin)
    return np.asarray(np.minimum(share, 0.99) * (share > 0.3))


def _add_week_and_month(sheet: Sheet, view: View) -> None:
    facts, day = view.grid.facts, view.day
    weekdays = weekday(facts.days).astype(np.int8).take(day)
    for number in range(7):
        sheet.add("weekday", f"day {number}", Use.SHAPE, weekdays == number)
    turn = (2 * np.pi * (facts.day_of_month - 1) / facts.month_length).astype(np.float32)
    miss = view.grid.scaled(view.grid.miss, 3)
    own: Floats = np.zeros(len(day), np.float32)
    for harmonic in (1, 2, 3, 4):
        for name, wave in (("sine", np.sin(harmonic * turn)), ("cosine", np.cos(harmonic * turn))):
            half = (wave / 2).take(day)
            sheet.add("month", f"{name} {harmonic}", Use.ALL if harmonic < 3 else Use.LOCATION, half)
            if harmonic < 3:
                own += average(miss * wave, 365).take(view.origin) * half
    sheet.add("month", "own", Use.LOCATION, 4 * own * np.minimum(1, view.age / 365))
