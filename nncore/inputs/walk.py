"""Inputs for prices and balances: the next value starts from the last, and levels never enter."""

from dataclasses import replace

import numpy as np

from nncore.almanac import almanac
from nncore.arrays import Floats, Ints, weekday
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import NO_CHANGE, OTHERS, RECENT, UNTRAINED, Sheet, Use
from nncore.rows import Rows

_CLIP = 4
_MOMENTUM = "momentum"


def add_walk_inputs(sheet: Sheet, changes: Changes, rows: Rows, at: Ints) -> None:
    scale, naive = changes.scale[at], sheet.frames[NO_CHANGE]
    sheet.frames[UNTRAINED] = replace(naive, scale=naive.scale * (scale / changes.size(250)[at]))
    step = rows.step.astype(np.float32)
    near, far = 1 / np.sqrt(step), np.log(step) / 2
    clipped = changes.scaled.clip(-_CLIP, _CLIP)

    def size(half_life: float) -> Floats:
        return np.log(changes.size(half_life) / changes.scale + 0.1)

    shared = {f"size {days}": size(days) for days in (1, 3, 8, 21, 250, 1000)}
    shared |= {f"drift {days}": changes.average(clipped, days) * days**0.5 for days in (2, 8, 30)}
    shared["change"] = clipped / 2
    own = {name: values[at] for name, values in shared.items()}
    own["change before"] = shared["change"][changes.earlier(at, rows.series, 1)]
    own["falls"] = 2 * changes.average(np.minimum(changes.change, 0), 8)[at] / scale + 1
    usual = changes.average(np.sqrt(np.abs(changes.change)), 15)[at] ** 2
    own["usual size"] = np.log(usual / scale + 0.1) + 0.1
    # How a series' moves are spread over the years: some creep and jump, others churn evenly.
    surprise = np.abs(changes.change) / changes.scale_before
    own["small moves"] = 10 * changes.average(np.minimum(surprise, 1.5), 400)[at] - 8
    own["jumps"] = 10 * changes.average((surprise - 2.5).clip(0, 4), 400)[at] - 0.8
    for name, values in own.items():
        sheet.add(RECENT, name, Use.SHAPE, values)
    for name in ("change", "change before", "drift 2", "drift 8"):
        sheet.add(_MOMENTUM, name, Use.LOCATION, own[name] * near)
    sheet.add(_MOMENTUM, "drift 30", Use.LOCATION, own["drift 30"] * (1 + far))
    sheet.add(_MOMENTUM, "drift 120", Use.ALL, changes.average(clipped, 120)[at] * 120**0.5)
    sheet.add(RECENT, "step", Use.ALL, far)
    for name in ("size 3", "size 21", "size 250", "drift 8"):
        sheet.add(RECENT, f"{name} by step", Use.SPREAD, own[name] * far)
    day = changes.day[at]
    _add_job_means(sheet, {name: changes.job_mean(values)[day] for name, values in shared.items()}, near)
    _add_calendar(sheet, rows, 1 / step)


def _add_job_means(sheet: Sheet, means: dict[str, Floats], near: Floats) -> None:
    for name, mean in means.items():
        sheet.add(OTHERS, name, Use.SHAPE, mean)
    sheet.add(OTHERS, "fall", Use.ALL, np.minimum(means["change"], 0) * near)
    sheet.add(OTHERS, "large change", Use.LOCATION, means["change"] * np.abs(means["change"]) * near)
    for name in ("change", "drift 2"):
        ahead = means[name] * near
        sheet.add(OTHERS, f"{name} ahead", Use.LOCATION, ahead)
        # A market in turmoil overshoots and comes back.
        for size in ("size 8", "size 250"):
            sheet.add(_MOMENTUM, f"job {name} by {size}", Use.LOCATION, 3 * ahead * (means[size] - 0.1))


def _add_calendar(sheet: Sheet, rows: Rows, share: Floats) -> None:
    first = int(rows.day.min())
    is_year_end = almanac(first, int(rows.day.max())).date >= 1222
    sheet.add("festive weeks", "year end", Use.SHAPE, 2 * is_year_end[rows.day - first] * share)
    day = weekday(rows.day)
    for number in range(7):
        sheet.add("weekday", f"day {number}", Use.SPREAD, (day == number) * share)
    sheet.add(
        "weekday", "days closed", Use.SPREAD, np.log((rows.day - rows.origin).astype(np.float32) * share)
    )
