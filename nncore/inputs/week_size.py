"""How wide a flow's week swings. A vacation empties the working days and leaves the weekend as it is."""

import numpy as np

from nncore.inputs.sheet import RECENT, YEAR, Sheet, Use
from nncore.inputs.smoothing import average, centred_sum, shifted
from nncore.inputs.view import View
from nncore.inputs.yearly import EarlierYears


def add_week_size_inputs(sheet: Sheet, past: EarlierYears) -> None:
    _add_recent_size(sheet, past.view)
    _add_size_by_season(sheet, past)


def _add_recent_size(sheet: Sheet, view: View) -> None:
    grid = view.grid
    before = shifted(grid.profiles[30], 7)
    power = average(before * before, 28) + 0.3 * grid.scale**2 + 1e-30
    wider = (grid.clean - shifted(grid.levels[3], 1) - before) * before / power
    profile = grid.profiles[30].take(view.weekday) / view.scale
    lately = grid.average(wider, 7).take(view.origin)
    sheet.add(RECENT, "week's size", Use.LOCATION, (lately * profile).clip(-6, 6))
    share = 3 * profile / (np.abs(profile) + 3)
    sheet.add(RECENT, "level by profile", Use.LOCATION, grid.away[3].take(view.origin) * share)
    # Whether the week has been wider when the level was high.
    high = shifted(grid.away[3] - grid.away[120], 1)
    slope = grid.average(high * wider.clip(-2, 2), 365) / (grid.average(high * high, 365) + 0.1)
    record = 3 * slope * np.sqrt(power) / grid.scale
    sheet.add(RECENT, "record of the week's size", Use.TRAIT, record.take(view.origin))


def _add_size_by_season(sheet: Sheet, past: EarlierYears) -> None:
    view, grid = past.view, past.grid
    usual = shifted(grid.profiles[30], -42)
    power = centred_sum(usual * usual, 3) / 7 + 0.3 * past.noise**2 + 1e-30
    wider = ((past.typical - past.week - usual) * usual / power).clip(-2, 2) * grid.seen
    season = past.season(centred_sum(centred_sum(wider, 3), 7) / 105)
    ahead = season.take(view.target) - average(season, 90).take(view.origin)
    move = ahead * grid.profiles[30].take(view.weekday) * past.unit
    sheet.add(YEAR, "week's size", Use.LOCATION, move.clip(-8, 8))
