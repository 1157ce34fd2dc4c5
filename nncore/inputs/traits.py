"""What kind of flow a series has been: restless or steady, and how well its swings and seasons have held."""

import numpy as np

from nncore.arrays import Floats
from nncore.inputs.sheet import RECENT, Sheet, Use
from nncore.inputs.smoothing import average, shifted
from nncore.inputs.yearly import EarlierYears

_MEMORY = 365


def add_trait_inputs(sheet: Sheet, past: EarlierYears) -> None:
    view, grid = past.view, past.view.grid

    def usual(values: Floats) -> Floats:
        return grid.average(values, _MEMORY)

    def add(name: str, values: Floats) -> None:
        sheet.add(RECENT, name, Use.TRAIT, values.take(view.origin))

    levels, scaled = grid.levels, grid.scaled
    sheet.add(RECENT, "age", Use.TRAIT, np.log(view.age.clip(0, 1500) / 365 + 0.05))
    add("short swings", np.log(usual(np.abs(grid.away[3] - grid.away[10])) + 0.03) + 1)
    add("long swings", np.log(usual(np.abs(grid.away[35] - grid.away[120])) + 0.03) + 1)
    away = grid.adjusted - usual(grid.adjusted)
    swing = usual(np.abs(away)) + 0.2 * grid.scale
    add("year's swing", np.log(swing / grid.scale))
    add("place in the year's swing", away / swing)
    run = grid.away[3] - grid.away[35]
    add("side of the swings", 3 * usual(run * np.abs(run)) / (usual(run * run) + 0.05))
    sheet.add(RECENT, "noise in the level", Use.TRAIT, 2.5 - np.log1p(view.height / view.scale).clip(0, 6))
    add("week's swing", np.log(average(np.abs(scaled(grid.profile)), 30) + 0.1))
    add("week's drift", np.log(usual(np.abs(scaled(grid.profiles[8] - grid.profiles[30]))) + 0.03) + 1.5)
    miss = scaled(grid.miss, 3)
    add("echo", 2 * usual(miss * shifted(miss, 1)) / (usual(miss * miss) + 0.05))

    # The slope of what came two weeks later on how each level stood.
    later = scaled(grid.adjusted - shifted(grid.level, 14))
    for days in (3, 120):
        stood = shifted(grid.away[days], 14)
        add(f"record of level {days}", (usual(stood * later) / (usual(stood * stood) + 0.05)).clip(-2, 2))

    # Whether the week's shape has held, or was noise.
    shape, came = scaled(shifted(grid.profiles[30], 7), 30), scaled(grid.clean - shifted(levels[10], 1), 30)
    add("record of the profile", 2 * (usual(shape * came) / (usual(shape * shape) + 0.003)).clip(-1, 2) - 1)

    month = past.seasons["month"]
    for name, season, swing in (
        ("month", month - shifted(average(month, 20), 10), grid.adjusted - shifted(levels[35], 10)),
        ("week", past.seasons["week"], grid.adjusted - shifted(levels[10], 5)),
    ):
        told, came = scaled(season), scaled(swing)
        power = usual(told * told) + 0.02
        add(f"size of the {name}", np.log(power) / 2 + 1)
        add(f"record of the {name}", 2 * usual(told * came) / np.sqrt(power * (usual(came * came) + 0.02)))
