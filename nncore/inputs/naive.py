"""Frames that start from a past value: "no change", seasonal naive, and any price or balance."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.frame import Frame, compress
from nncore.inputs.changes import Changes
from nncore.inputs.sheet import NO_CHANGE, SEASONAL_NAIVE
from nncore.record import Kind
from nncore.rows import Rows

_SIGN_MEMORY = 30
_STRAIGHTENING = 10


def naive_frames(kind: Kind, changes: Changes, rows: Rows, at: Ints) -> dict[str, Frame]:
    """`at` is each row's latest value. The scale is the long-run size of a change."""
    panel, count = changes.panel, len(rows)
    power, last = 1.0, panel.values[at]
    scale: Floats = changes.size(250)[at].astype(np.float64)
    shift: Floats = np.zeros(count)
    lowest = changes.running_minimum(panel.values)[at]
    # A balance may yet go negative, unless it has shown that it stops at zero.
    floor = np.where(lowest == 0 if kind == "balance" else lowest >= 0, 0, -np.inf)
    least = np.zeros(count)
    if kind == "flow" and (lowest == 0).any():
        least = _usual_least(changes, at) * (lowest == 0)
    if kind != "flow":
        scale *= np.sqrt(rows.step)
    if kind == "price":
        power = 0.0
        if panel.values.min() <= 0:
            shift, scale = _straightened(changes, at, scale)
    week_before = rows.day - (rows.day - rows.origin + 6) // 7 * 7
    no_change = Frame(power, compress(last + shift, power), scale, shift, floor, least, np.zeros(count))
    seasonal = compress(panel.values[panel.as_of(rows.series, week_before)] + shift, power)
    return {NO_CHANGE: no_change, SEASONAL_NAIVE: replace(no_change, anchor=seasonal)}


def _usual_least(changes: Changes, at: Ints) -> Floats:
    values = changes.panel.values
    least = changes.running_minimum(np.where(values > 0, values, np.inf))[at]
    return np.where(np.isfinite(least), least, 0)


def _straightened(changes: Changes, at: Ints, scale: Floats) -> tuple[Floats, Floats]:
    """For a while after a price at or under zero, a large shift makes the logarithm nearly straight."""
    values = changes.panel.values
    troubled = changes.average((values <= 0).astype(np.float32), _SIGN_MEMORY / 4)[at] > 0.005
    level = np.maximum(changes.average(np.abs(values), 21)[at], np.abs(values[at])) + 1e-20
    shift = np.where(troubled, _STRAIGHTENING * level, 0)
    return shift, np.where(troubled, scale / _STRAIGHTENING, scale)
