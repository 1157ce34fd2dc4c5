"""A flow beside its own last year: the gap between them, how steady that has been, and its scatter then."""

import numpy as np

from nncore.arrays import Floats, Mask
from nncore.inputs.sheet import RECENT, YEAR, Sheet, Use
from nncore.inputs.smoothing import Averager, centred_sum, shifted
from nncore.inputs.yearly import EarlierYears


def add_last_year_inputs(sheet: Sheet, past: EarlierYears) -> None:
    view, grid = past.view, past.grid
    then = shifted(past.month, 365)
    gap = grid.adjusted - then
    average = Averager((grid.age >= 372) * grid.seen * shifted(grid.seen, 364))
    unit = past.unit * (view.age + view.lead > 368)
    gaps = {days: average(gap, days) for days in (7, 365)}
    sheet.add(YEAR, "level then", Use.LOCATION, ((then.take(view.target) - view.level) * unit).clip(-12, 12))
    for days, mean in gaps.items():
        sheet.add(YEAR, f"gap {days}", Use.LOCATION, (mean.take(view.origin) * unit).clip(-12, 12))

    def usual_size(misses: Floats) -> Floats:
        return view.ratio(average(np.abs(misses), 365))

    # How last year's curve has done two weeks ahead, against the plain level.
    plain = usual_size(grid.adjusted - shifted(grid.levels[10], 14))
    for name, misses in (
        ("as it was", gap),
        ("with the recent gap", gap - shifted(gaps[7], 14)),
        ("with the usual gap", gap - gaps[365]),
    ):
        sheet.add(RECENT, f"last year {name}", Use.TRAIT, 3 * (usual_size(misses) - plain))
    sheet.add(RECENT, "age past a year", Use.TRAIT, np.log((view.age - 365).clip(0, 700) / 60 + 0.2))
    _add_scatter(sheet, past, unit > 0)
    _add_level_without_season(sheet, past)


def _add_level_without_season(sheet: Sheet, past: EarlierYears) -> None:
    """A noisy flow's level is best taken over many months, which needs the season taken off."""
    view, grid, season = past.view, past.grid, past.seasons["month"]
    average = Averager(grid.judged * np.where(grid.age > 365, np.float32(1), np.float32(0.01)))
    plain = grid.adjusted - season
    short, long = average(plain, 40), average(plain, 200)
    ahead = long.take(view.origin) + season.take(view.target) - view.level
    sheet.add(YEAR, "long level and season", Use.LOCATION, (ahead * past.unit).clip(-12, 12))
    usual, of_long, without = (
        np.log(average(grid.scaled(values - shifted(level, 10)) ** 2, 365).take(view.origin) + 0.05)
        for values, level in ((plain, short), (plain, long), (grid.adjusted, grid.levels[35]))
    )
    sheet.add(RECENT, "loss of the long level", Use.TRAIT, 5 * (of_long - usual))
    sheet.add(RECENT, "loss without the season", Use.TRAIT, 5 * (without - usual))


def _add_scatter(sheet: Sheet, past: EarlierYears, is_known: Mask) -> None:
    view, grid = past.view, past.grid
    misses = np.abs(grid.clean - past.month - past.profile) * grid.seen
    then = shifted(centred_sum(misses, 10) / centred_sum(grid.seen, 10).clip(1), 364)
    usual = view.ratio(grid.average(grid.error, 365))
    sheet.add(YEAR, "scatter then", Use.SPREAD, (view.ratio(then, view.target) - usual) * is_known)
    sheet.add(YEAR, "scatter before", Use.SPREAD, (view.ratio(then) - usual) * (view.age > 380))
