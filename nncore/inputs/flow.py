"""Inputs for sales, withdrawals and counts: the next value starts from its weekday's usual level."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, Ints, weekday
from nncore.inputs.festive import add_festive_inputs, add_public_holiday_inputs
from nncore.inputs.grid import POWER, FlowGrid
from nncore.inputs.holidays import add_holiday_inputs
from nncore.inputs.recent import add_error_inputs, add_usual_inputs
from nncore.inputs.sheet import NO_CHANGE, RECENT, UNTRAINED, Sheet, Use
from nncore.inputs.smoothing import average, weekday_average
from nncore.inputs.traits import add_trait_inputs
from nncore.inputs.view import View
from nncore.inputs.yearly import EarlierYears, add_season_inputs
from nncore.panel import Panel
from nncore.rows import Rows
from nncore.threads import do_both

_MANY_ROWS = 20_000


def add_flow_inputs(sheet: Sheet, panel: Panel, rows: Rows, holidays: Ints, formulas: int) -> None:
    grid = FlowGrid(panel, int(rows.day.max()), formulas)
    view = View(grid, rows)
    anchor, scale = grid.base[rows.series] + view.level + view.profile, view.scale.astype(np.float64)
    sheet.frames[UNTRAINED] = replace(sheet.frames[NO_CHANGE], power=POWER, anchor=anchor, scale=scale)
    sheet.add(RECENT, "room above zero", Use.SHAPE, np.log1p(np.abs(anchor) / scale).clip(0, 4) - 2)
    # A weekday that scatters more also swings more with the level and the season.
    weekday_error = view.ratio(weekday_average(grid.error, 20, grid.judged), view.weekday)
    sheet.add(RECENT, "error of the weekday", Use.SHAPE, weekday_error)
    swing, yearly = weekday_error.clip(-2, 2), Sheet()

    def add_recent() -> None:
        add_error_inputs(sheet, view)
        add_usual_inputs(sheet, view, swing)
        _add_week_and_month(sheet, view)
        add_festive_inputs(sheet, view)

    def add_yearly() -> None:
        years = EarlierYears(view)
        add_season_inputs(yearly, years, swing)
        add_holiday_inputs(yearly, years)
        add_trait_inputs(yearly, years)

    do_both(add_recent, add_yearly, at_once=len(rows) > _MANY_ROWS)
    sheet.columns |= yearly.columns
    if len(holidays):
        add_public_holiday_inputs(sheet, view, holidays)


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
