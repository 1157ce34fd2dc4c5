"""Inputs for prices and balances: the next value starts from the last, and levels never enter."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, Ints, weekday
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import NO_CHANGE, OTHERS, RECENT, UNTRAINED, Sheet, Use
from nncore.rows import Rows
from nncore.knobs import K

_CLIP = 4


def add_walk_inputs(sheet: Sheet, changes: Changes, rows: Rows, at: Ints) -> None:
    scale, naive = changes.scale[at], sheet.frames[NO_CHANGE]
    sheet.frames[UNTRAINED] = replace(naive, scale=naive.scale * (scale / changes.size(250)[at]))
    near = (1 / np.sqrt(rows.step)).astype(np.float32)
    far = np.log(rows.step).astype(np.float32)
    sheet.add(RECENT, "step", Use.ALL, far / 2)

    def size(half_life: float) -> Floats:
        return np.log(changes.size(half_life) / changes.scale + 0.1)

    def drift(half_life: float) -> Floats:
        return changes.average(changes.scaled.clip(-_CLIP, _CLIP), half_life) * np.float32(half_life**0.5)

    shared = {f"size {h}": size(h) for h in (1, 3, 8, 21)} | {f"drift {h}": drift(h) for h in (2, 8, 30)}
    shared["change"] = changes.scaled.clip(-_CLIP, _CLIP) / 2
    shared["size 250"] = size(250)
    own = {name: values[at] for name, values in shared.items()}
    own["change before"] = shared["change"][changes.earlier(at, rows.series, 1)]
    own["size 60"] = size(60)[at]
    own["size 1000"] = size(1000)[at]
    own["falls 8"] = (changes.average(np.minimum(changes.change, 0), 8)[at] / scale + 0.5) * 2
    own["usual size"] = np.log(changes.average(np.sqrt(np.abs(changes.change)), 15)[at] ** 2 / scale + 0.1) + 0.1
    for name, values in own.items():
        sheet.add(RECENT, name, Use.SHAPE, values)
    for name in ("size 3", "size 21", "size 250", "drift 8"):
        sheet.add(RECENT, f"{name} by step", Use.SPREAD, own[name] * far / 2)
    for name in ("change", "change before", "drift 2", "drift 8"):
        sheet.add("momentum", name, Use.LOCATION, own[name] * near)
    sheet.add("momentum", "drift 30", Use.LOCATION, own["drift 30"] * (1 + far / 2))
    _add_job_means(sheet, changes, shared, at, near)
    _add_week(sheet, rows)


def _add_job_means(sheet: Sheet, changes: Changes, shared: dict[str, Floats], at: Ints, near: Floats) -> None:
    days = (changes.panel.days - changes.panel.days.min()).astype(np.intp)
    origins = days[at]
    count = np.bincount(days)[origins]
    for name, values in shared.items():
        mean = np.bincount(days, values)[origins] / count
        sheet.add(OTHERS, name, Use.SHAPE, mean)
        if name in ("change", "drift 2"):
            sheet.add(OTHERS, f"{name} ahead", Use.LOCATION, mean * near)


def _add_week(sheet: Sheet, rows: Rows) -> None:
    near = 1 / rows.step
    day = weekday(rows.day)
    for number in range(7):
        sheet.add("weekday", f"day {number}", Use.SPREAD, (day == number) * near)
    sheet.add("weekday", "days closed", Use.SPREAD, np.log((rows.day - rows.origin) * near))
