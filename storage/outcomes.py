"""What happened, in the units in which it was forecast."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Stored with each forecast, by days before its origin. A split later moves all three; a correction one.
ANCHORS = {"origin_value": 0, "value_7_days_before": 7, "value_14_days_before": 14}
_DAYS = 1 << 32


class Values:
    """Look-up by series and date in a long table."""

    def __init__(self, table: pd.DataFrame) -> None:
        codes, names = pd.factorize(table["series"])
        self._names = pd.Index(np.asarray(names, dtype=str))
        keys = codes * _DAYS + _day_numbers(table["date"])
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], table["value"].to_numpy()[order]

    def at(self, series: pd.Series, dates: pd.Series, days_before: int | None = None) -> NDArray[np.float64]:
        """The value on each date or, with `days_before`, the last one at least that much earlier."""
        if not len(self._keys):
            return np.full(len(series), np.nan)
        codes, names = pd.factorize(series)
        codes = self._names.get_indexer(pd.Index(np.asarray(names, dtype=str)))[codes]
        keys = codes * _DAYS + _day_numbers(dates) - (days_before or 0)
        rows = np.searchsorted(self._keys, keys, side="right") - 1
        found = self._keys[rows] == keys if days_before is None else self._keys[rows] // _DAYS == codes
        return np.where(found & (rows >= 0), self._values[rows], np.nan)

    def anchors(self, forecasts: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
        return {
            name: self.at(forecasts["series"], forecasts["origin"], days) for name, days in ANCHORS.items()
        }

    def actuals(self, issued: pd.DataFrame) -> NDArray[np.float64]:
        """The outcome of each ledger row, undoing any rescaling of the history since its origin."""
        with np.errstate(divide="ignore", invalid="ignore"):
            moves = [np.log(now / issued[name].to_numpy()) for name, now in self.anchors(issued).items()]
            origin, week, fortnight = (np.where(np.isfinite(move), move, np.nan) for move in moves)
        origin_is_sound = (origin == 0) | _agree(origin, week) | _agree(origin, fortnight)
        move = np.where(origin_is_sound, origin, np.where(_agree(week, fortnight), week, 0.0))
        return np.asarray(self.at(issued["series"], issued["date"]) / np.exp(move))


def _agree(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether two log ratios are one rescaling, allowing for the rounding of adjusted prices."""
    return np.abs(first - second) <= 0.02 * np.abs(first) + 5e-5


def _day_numbers(dates: pd.Series) -> NDArray[np.int64]:
    return dates.to_numpy().astype("datetime64[D]").astype(np.int64) + _DAYS // 2
