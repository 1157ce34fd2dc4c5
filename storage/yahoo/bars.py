"""A reply's finished days, on the exchange's own dates."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from storage.store.tracks import DATE_TYPE
from storage.yahoo.client import Reply

Floats = NDArray[np.float64]

# Closing auctions and delayed feeds settle within this time.
_AFTER_CLOSE = pd.Timedelta(minutes=30)
_SHARES = ("EQUITY", "ETF", "MUTUALFUND")
_MAY_BE_NEGATIVE = ("FUTURE", "INDEX")


@dataclass(frozen=True)
class Bars:
    """Every array has one entry a day. `payouts` and the log of `splits` are 0 on ordinary days."""

    dates: NDArray[np.datetime64]
    close: Floats
    adjusted: Floats
    volume: Floats
    payouts: Floats
    splits: Floats
    instrument: str
    quote: float | None  # the latest traded price, if it is of about the same time as the last bar

    @property
    def is_share(self) -> bool:
        return self.instrument in _SHARES


def finished_bars(reply: Reply, now: datetime) -> Bars:
    frame, instrument = reply.bars, str(reply.meta["instrumentType"])
    dates = pd.DatetimeIndex(frame.index).tz_localize(None).normalize().to_numpy(DATE_TYPE)
    close = _column(frame, "Close")
    finished = dates <= _last_finished_day(reply.meta, now)
    kept = finished & np.isfinite(close) & ((close > 0) | ((close < 0) & (instrument in _MAY_BE_NEGATIVE)))
    count = np.count_nonzero(kept)
    # An event on a day without a close takes effect on the next day that has one.
    next_kept = np.searchsorted(dates[kept], dates)
    splits = _column(frame, "Stock Splits")
    # Yahoo's dividends of funds mostly include the capital gains that it also lists.
    payouts = np.fmax(_column(frame, "Dividends"), _column(frame, "Capital Gains"))
    return Bars(
        dates=dates[kept],
        close=close[kept],
        adjusted=_column(frame, "Adj Close")[kept],
        volume=_column(frame, "Volume")[kept],
        payouts=_totals(next_kept, payouts, count),
        splits=_totals(next_kept, np.log(np.where(splits > 0, splits, 1)), count),
        instrument=instrument,
        quote=_fresh_quote(reply),
    )


def _column(frame: pd.DataFrame, name: str) -> Floats:
    return frame[name].to_numpy(np.float64) if name in frame else np.zeros(len(frame))


def _totals(rows: NDArray[np.intp], amounts: Floats, count: int | np.integer) -> Floats:
    return np.bincount(rows, np.where(np.isfinite(amounts), amounts, 0), count)[:count].astype(np.float64)


def _last_finished_day(meta: dict[str, Any], now: datetime) -> np.datetime64:
    local = pd.Timestamp(now.astimezone()).tz_convert(meta["exchangeTimezoneName"]).tz_localize(None)
    closes_after = pd.Timedelta(days=1)
    if session := (meta["currentTradingPeriod"] or {}).get("regular"):
        start, end = session["start"].tz_localize(None), session["end"].tz_localize(None)
        closes_after = min(end - start.normalize(), closes_after)
    return (local - closes_after - _AFTER_CLOSE).normalize().to_datetime64()


def _fresh_quote(reply: Reply) -> float | None:
    price, when = reply.meta["regularMarketPrice"], reply.meta["regularMarketTime"]
    if not isinstance(price, int | float) or not price > 0 or not isinstance(when, pd.Timestamp):
        return None
    return float(price) if abs(when - reply.bars.index[-1]) < pd.Timedelta(days=7) else None
