"""Inputs known ahead, such as promotions. `promo` applies to every series, `promo:shop 1` to one."""

from collections.abc import Sequence

import numpy as np

from nncore.arrays import Floats
from nncore.inputs.sheet import KNOWN, Sheet, Use
from nncore.inputs.smoothing import average
from nncore.panel import Panel
from nncore.rows import Rows


def input_names(known: Panel) -> tuple[str, ...]:
    return tuple(sorted({name.partition(":")[0] for name in known.names}))


def _is_event_list(values: Floats) -> bool:
    """Only the days of the event are listed, so an absent day means "no"."""
    return bool(values.min() == values.max())


def uncovered_inputs(known: Panel, day: int) -> dict[str, int]:
    """The last day of each input that does not reach `day`."""
    return {
        name: int(last)
        for index, (name, last) in enumerate(zip(known.names, known.last_days, strict=True))
        if last < day and not _is_event_list(known.values[known.span(index)])
    }


def add_known_inputs(sheet: Sheet, known: Panel, inputs: Sequence[str], panel: Panel, rows: Rows) -> None:
    first, last = int(panel.days.min()), int(rows.day.max())
    position = {name: index for index, name in enumerate(known.names)}
    for name in inputs:
        sources = [position.get(f"{name}:{series}", position.get(name, -1)) for series in panel.names]
        distinct, line = np.unique(sources, return_inverse=True)
        values, seen = np.stack([_daily(known, index, first, last) for index in distinct], axis=1)
        origin, target = (line[rows.series], rows.origin - first), (line[rows.series], rows.day - first)
        usual = average(values, 20, seen)
        spread = np.sqrt(average((values - usual) ** 2, 365, seen))[origin]
        away = (values[target] - usual[origin]) * seen[target] / (spread + 1e-20) * (spread > 0)
        away = away.clip(-8, 8)
        sheet.add(KNOWN + name, "value", Use.ALL, away)
        sheet.add(KNOWN + name, "size", Use.LOCATION | Use.SPREAD, np.abs(away) / 2)
        before = (values[target[0], target[1] - 1] - usual[origin]) * seen[target[0], target[1] - 1]
        sheet.add(
            KNOWN + name, "day before", Use.LOCATION, (before / (spread + 1e-20) * (spread > 0)).clip(-8, 8)
        )


def _daily(known: Panel, index: int, first: int, last: int) -> Floats:
    """Values and whether each was given, (2, days)."""
    daily = np.zeros((2, last - first + 1), np.float32)
    if index >= 0:
        days, values = known.days[known.span(index)], known.values[known.span(index)]
        inside = (days >= first) & (days <= last)
        daily[0, days[inside] - first] = values[inside]
        daily[1, slice(None) if _is_event_list(values) else days[inside] - first] = 1
    return daily
