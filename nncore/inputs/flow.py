"""Inputs for sales, withdrawals and counts: the next value starts from its weekday's usual level."""

import numpy as np

from nncore.arrays import Floats, Ints, weekday
from nncore.frame import Frame
from nncore.inputs.grid import POWER, FlowGrid
from nncore.inputs.sheet import NO_CHANGE, RECENT, UNTRAINED, Sheet, Use
from nncore.inputs.smoothing import average, shifted, weekday_average
from nncore.inputs.yearly import add_yearly_inputs
from nncore.panel import Panel
from nncore.rows import Rows
from nncore.knobs import K


def add_flow_inputs(sheet: Sheet, panel: Panel, rows: Rows, holidays: Ints) -> None:
    grid = FlowGrid(panel, int(rows.day.max()))
    lead = rows.day - rows.origin
    origin = grid.cells(rows.series, rows.origin)
    same_weekday = np.maximum(origin - (-lead) % 7, rows.series * grid.shape[1])
    level, profile, scale = grid.level.take(origin), grid.profile.take(same_weekday), grid.scale.take(origin)
    anchor = grid.base[rows.series] + level + profile
    naive = sheet.frames[NO_CHANGE]
    sheet.frames[UNTRAINED] = Frame(POWER, anchor, scale.astype(np.float64), naive.shift, naive.floor)

    lead = lead.astype(np.float32)
    fades = {"now": np.exp((1 - lead) / 2), "soon": np.exp((1 - lead) / 14), "always": np.float32(1)}
    sheet.add(RECENT, "lead", Use.ALL, np.log(lead) / 2 - 1)
    sheet.add(RECENT, "lead now", Use.SPREAD, fades["now"])
    levels = {f"level {days}": (values - grid.level) / grid.scale for days, values in grid.levels.items() if days != 35}
    levels["last"] = (grid.miss / grid.scale).clip(-4, 4) / 2
    levels["raw level"] = (average(grid.raw - grid.profile, 2, grid.seen, grid.level) - grid.level) / grid.scale
    count = grid.seen.sum(axis=0).clip(1)
    for name, values in levels.items():
        values = values.clip(-6, 6)
        own = values.take(origin)
        others = ((values * grid.seen).sum(axis=0) / count)[rows.origin - grid.first]
        sheet.add(RECENT, name, Use.HIDDEN, own)
        for when, fade in fades.items():
            if (name in ("last", "level 3", "raw level") or when != "now") and (name != "last" or when == "now"):
                sheet.add(RECENT, f"{name} {when}", Use.LOCATION, own * fade)
                if name in ("last", "level 3", "level 10", "level 120"):
                    sheet.add("other series", f"{name} {when}", Use.LOCATION, (others - own) * fade)
        if name in ("level 3", "level 120"):
            sheet.add(RECENT, f"{name} size", Use.SPREAD, np.log1p(np.abs(own)))
    for weeks in (2, 30):
        sheet.add(RECENT, f"profile {weeks}", Use.LOCATION | Use.HIDDEN, (grid.profiles[weeks].take(same_weekday) - profile) / scale)
    sheet.add(RECENT, "profile", Use.ALL, profile / scale / 3)
    sheet.add(RECENT, "last week", Use.LOCATION, (grid.miss.take(same_weekday) / scale).clip(-4, 4) * fades["soon"] / 2)
    relative = grid.profile / grid.scale
    sheet.add("other series", "profile", Use.LOCATION, (((relative * grid.seen).sum(axis=0) / count)[same_weekday % grid.shape[1]] - profile / scale) / 3)
    room = np.log1p(np.abs(anchor) / scale).astype(np.float32)
    sheet.add(RECENT, "room above zero", Use.ALL, room.clip(0, 4) - 2)
    sheet.add(RECENT, "zeros", Use.ALL, 2 * average((grid.raw == -grid.base[:, None].astype(np.float32)).astype(np.float32), 30, grid.seen).take(origin))

    def ratio(size: Floats) -> Floats:
        return np.log(size / scale + 0.05)

    for days in (7, 28, 365):
        sheet.add(RECENT, f"error {days}", Use.SHAPE, ratio(average(grid.error, days, grid.judged, grid.scale).take(origin)))
    sheet.add(RECENT, "error of the weekday", Use.SHAPE, ratio(weekday_average(grid.error, 20, grid.judged).take(same_weekday)))
    sheet.add(RECENT, "outliers", Use.SHAPE, ratio(average(np.abs(grid.miss), 120, grid.judged).take(origin)))
    sheet.add(RECENT, "drift", Use.SHAPE, ratio(average(np.abs(grid.adjusted - shifted(grid.level, 21)), 180, grid.judged).take(origin)) * (1 - fades["soon"]))
    sheet.add(RECENT, "noise", Use.SHAPE, ratio(grid.noise.take(origin)))

    day = rows.day - grid.first
    for number in range(7):
        sheet.add("weekday", f"day {number}", Use.ALL, (weekday(grid.facts.days) == number)[day])
    turn = 2 * np.pi * (grid.facts.day_of_month - 1) / grid.facts.month_length
    for harmonic in (1, 2):
        for name, wave in (("sine", np.sin(harmonic * turn)), ("cosine", np.cos(harmonic * turn))):
            wave = wave.astype(np.float32)
            sheet.add("month", f"{name} {harmonic}", Use.ALL, wave[day] / 2)
    scaled_miss = (grid.miss / grid.scale).clip(-3, 3)
    own_month = np.zeros(len(rows), np.float32)
    for harmonic in (1, 2, 3):
        for wave in (np.sin(harmonic * turn).astype(np.float32), np.cos(harmonic * turn).astype(np.float32)):
            own_month += average(scaled_miss * wave, 365).take(origin) * wave[day]
    sheet.add("month", "own", Use.LOCATION, 2 * own_month * np.minimum(1, (rows.origin - panel.days[panel.offsets[rows.series]]) / 365))
    add_yearly_inputs(sheet, grid, rows, holidays)
