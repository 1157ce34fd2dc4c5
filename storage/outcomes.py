"""What happened, in the units in which it was forecast."""

import numpy as np
import pandas as pd

from nncore.arrays import Floats, Ints, Mask
from nncore.panel import Panel

# Stored with each forecast, by days before its origin. A split later moves all three; a correction one.
ANCHORS = {"origin_value": 0, "value_7_days_before": 7, "value_14_days_before": 14}


def series_numbers(panel: Panel, names: pd.Series) -> Ints:
    """Each name's number in `panel`, or -1."""
    codes, distinct = pd.factorize(names)
    numbers = {name: number for number, name in enumerate(panel.names)}
    return np.array([numbers.get(name, -1) for name in distinct.tolist()], np.int64)[codes]


def day_numbers(dates: pd.Series) -> Ints:
    return dates.to_numpy().astype("datetime64[D]").astype(np.int64)


def positions(panel: Panel, series: Ints, days: Ints) -> Ints:
    """Where `panel` holds each series' value of that very day, or -1."""
    found = panel.as_of(np.maximum(series, 0), days)
    return np.where((series >= 0) & (panel.days[found] == days), found, -1)


def anchors(panel: Panel, forecasts: pd.DataFrame) -> dict[str, Floats]:
    series, origins = series_numbers(panel, forecasts["series"]), day_numbers(forecasts["origin"])
    values = {}
    for name, days_before in ANCHORS.items():
        found = panel.as_of(series, origins - days_before)
        values[name] = np.where(panel.days[found] <= origins - days_before, panel.values[found], np.nan)
    return values


def rescalings(panel: Panel, issued: pd.DataFrame) -> Floats:
    """By what factor each ledger row's series has been restated since its origin."""
    with np.errstate(divide="ignore", invalid="ignore"):
        moves = [np.log(now / issued[name].to_numpy()) for name, now in anchors(panel, issued).items()]
    origin, week, fortnight = (np.where(np.isfinite(move), move, np.nan) for move in moves)
    origin_is_sound = (origin == 0) | _agree(origin, week) | _agree(origin, fortnight)
    return np.exp(np.where(origin_is_sound, origin, np.where(_agree(week, fortnight), week, 0.0)))


def _agree(first: Floats, second: Floats) -> Mask:
    """Whether two log ratios are one rescaling, allowing for the rounding of adjusted prices."""
    return np.abs(first - second) <= 0.02 * np.abs(first) + 5e-5
