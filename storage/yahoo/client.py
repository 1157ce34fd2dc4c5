"""Paced downloads that try again, and that tell a rate limit, an outage and an unknown symbol apart."""

import shutil
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Any

import pandas as pd
import peewee
import yfinance
from yfinance.data import YfData
from yfinance.exceptions import YFPricesMissingError, YFRateLimitError

_TIMEOUT = 15
_QUICKEST_PACE, _SLOWEST_PACE = 0.25, 4.0
_FAILURES_THAT_END_A_ROUND = 5
_IMPATIENT_SECONDS = 300
_CHART = "https://query2.finance.yahoo.com/v8/finance/chart/"
_META_KEYS = (
    "instrumentType",
    "exchangeTimezoneName",
    "regularMarketPrice",
    "regularMarketTime",
    "currentTradingPeriod",
)
# yfinance keeps its session, cookie and cache folder process-wide, and the pace should be too.
_ONE_AT_A_TIME = threading.Lock()


class Failure(Enum):
    RATE_LIMIT = "Yahoo refused the request (rate limit), also after waiting."
    OUTAGE = "Yahoo could not be reached or sent a broken reply (outage), also on retrying."
    UNKNOWN = "Yahoo does not know this symbol (unknown or delisted). Check it on finance.yahoo.com."
    EMPTY = "Yahoo knows this symbol but sent no closes."


# Seconds before each further round in which nothing arrived.
_WAITS = {Failure.RATE_LIMIT: (5, 20, 60, 180), Failure.OUTAGE: (2, 6, 18)}
_SECOND_OPINION_WAIT = (2,)


@dataclass(frozen=True)
class Reply:
    bars: pd.DataFrame
    meta: dict[str, Any]


@dataclass
class YahooClient:
    """`session` replaces yfinance's own HTTP client."""

    session: Any = None
    sleep: Callable[[float], None] = time.sleep
    clock: Callable[[], float] = time.monotonic
    _pace: float = _QUICKEST_PACE
    _last_request: float = float("-inf")
    _gave_up: float = float("-inf")

    def download(
        self, symbols: Sequence[str], start: date, cache: Path
    ) -> Iterator[tuple[str, Reply | Failure]]:
        """Yield each symbol once. Those that fail wait for a later round, so that none holds up the rest."""
        with _ONE_AT_A_TIME:
            yfinance.config.debug.hide_exceptions = False
            _open_caches(cache)
            waiting = deque(symbols)
            failures: dict[str, Failure] = {}
            denials: Counter[str] = Counter()
            idle_rounds = 0
            while waiting:
                before = len(waiting)
                yield from self._round(waiting, failures, denials, start, cache)
                idle_rounds = idle_rounds + 1 if len(waiting) == before else 1
                commonest = _commonest([failures[symbol] for symbol in waiting if symbol in failures])
                waits = self._waits(commonest)
                if idle_rounds > len(waits):
                    self._gave_up = self.clock()
                    yield from ((symbol, failures.get(symbol, commonest)) for symbol in waiting)
                    return
                if waiting:
                    self.sleep(waits[idle_rounds - 1])

    def _waits(self, failure: Failure) -> tuple[int, ...]:
        """Once Yahoo is known to be down, each of a night's other jobs need not wait in full."""
        waits = _WAITS.get(failure, _SECOND_OPINION_WAIT)
        return waits[:1] if self.clock() - self._gave_up < _IMPATIENT_SECONDS else waits

    def _round(
        self,
        waiting: deque[str],
        failures: dict[str, Failure],
        denials: Counter[str],
        start: date,
        cache: Path,
    ) -> Iterator[tuple[str, Reply | Failure]]:
        # yfinance remembers error replies too, so a retry would never leave the process.
        YfData.cache_get.cache_clear()
        streak = 0
        for _ in range(len(waiting)):
            symbol = waiting.popleft()
            result = self._paced(symbol, start, cache)
            streak = streak + 1 if isinstance(result, Failure) and result in _WAITS else 0
            if isinstance(result, Failure):
                failures[symbol] = result
                denials[symbol] += result not in _WAITS
                # Yahoo denies live symbols now and then, so one denial is not believed.
                if denials[symbol] < 2:
                    waiting.append(symbol)
                    if streak == _FAILURES_THAT_END_A_ROUND:
                        return
                    continue
            yield symbol, result

    def _paced(self, symbol: str, start: date, cache: Path) -> Reply | Failure:
        if (wait := self._last_request + self._pace - self.clock()) > 0:
            self.sleep(wait)
        self._last_request = self.clock()
        result = self._ask(symbol, start, cache)
        if isinstance(result, Reply):
            self._gave_up = float("-inf")
        pace = self._pace * (2 if result is Failure.RATE_LIMIT else 0.9)
        self._pace = min(max(pace, _QUICKEST_PACE), _SLOWEST_PACE)
        return result

    def _ask(self, symbol: str, start: date, cache: Path) -> Reply | Failure:
        ticker = yfinance.Ticker(symbol, session=self.session)
        try:
            bars = ticker.history(start=start.isoformat(), auto_adjust=False, timeout=_TIMEOUT)
            if not bars["Close"].notna().any():
                return Failure.EMPTY
            meta = ticker.history_metadata
            return Reply(bars, {key: meta.get(key) for key in _META_KEYS})
        except YFRateLimitError:
            return Failure.RATE_LIMIT
        except YFPricesMissingError as error:
            return _stated_reason(error.yahoo_reason)
        except peewee.DatabaseError:
            _open_caches(cache, afresh=True)
            return Failure.OUTAGE
        except Exception:  # a malformed reply surfaces as whatever it happens to break inside yfinance
            return _probe_failure(symbol) if ticker._tz is None else Failure.OUTAGE


def _commonest(failures: list[Failure]) -> Failure:
    """Of the failures that waiting may cure, if there are any."""
    curable = Counter(failure for failure in failures if failure in _WAITS)
    return curable.most_common(1)[0][0] if curable else Failure.UNKNOWN


def _stated_reason(reason: str | None) -> Failure:
    if reason is None or "doesn't exist" in reason:
        return Failure.EMPTY
    return Failure.UNKNOWN if "No data found" in reason else Failure.OUTAGE


def _probe_failure(symbol: str) -> Failure:
    """yfinance reports any failed time-zone probe as a delisting. Its cached reply has the real cause."""
    try:
        probe = YfData().cache_get(
            url=_CHART + symbol, params={"range": "1d", "interval": "1d"}, timeout=_TIMEOUT
        )
        return _stated_reason(probe.json()["chart"]["error"]["description"])
    except Exception:
        return Failure.OUTAGE


def _open_caches(folder: Path, afresh: bool = False) -> None:
    yfinance.set_tz_cache_location(str(folder))
    # The open caches would go on using their first folder.
    yfinance.cache._TzCacheManager._tz_cache = None
    yfinance.cache._CookieCacheManager._Cookie_cache = None
    if afresh:
        shutil.rmtree(folder)


default_client = YahooClient()
