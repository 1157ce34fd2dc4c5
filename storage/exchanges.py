"""Trading days of Yahoo symbols."""

import json
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from nncore.calendars import Calendar
from storage.atomic import replacing
from storage.store import StoreError
from storage.store.tracks import Track, Tracks

_FORMAT = 1
_LISTINGS = Path("data", "listings.json")
_ROUND_THE_CLOCK = {"CURRENCY": "1111100", "CRYPTOCURRENCY": "1111111"}
# Yahoo gives every symbol its exchange's time zone, indices too, and exchanges in one zone share holidays.
_EXCHANGE_BY_CITY = {
    "Amsterdam": "XAMS", "Athens": "ASEX", "Bangkok": "XBKK", "Berlin": "XETR", "Bogota": "XBOG",
    "Brussels": "XBRU", "Bucharest": "XBSE", "Budapest": "XBUD", "Buenos_Aires": "XBUE", "Calcutta": "XBOM",
    "Chicago": "XNYS", "Copenhagen": "XCSE", "Dubai": "XDFM", "Dublin": "XDUB", "Helsinki": "XHEL",
    "Hong_Kong": "XHKG", "Istanbul": "XIST", "Jakarta": "XIDX", "Jerusalem": "XTAE", "Johannesburg": "XJSE",
    "Karachi": "XKAR", "Kolkata": "XBOM", "Kuala_Lumpur": "XKLS", "Lima": "XLIM", "Lisbon": "XLIS",
    "London": "XLON", "Madrid": "XMAD", "Manila": "XPHS", "Mexico_City": "XMEX", "Moscow": "XMOS",
    "New_York": "XNYS", "Auckland": "XNZE", "Oslo": "XOSL", "Paris": "XPAR", "Prague": "XPRA",
    "Reykjavik": "XICE", "Riga": "XRIS", "Riyadh": "XSAU", "Rome": "XMIL", "Santiago": "XSGO",
    "Sao_Paulo": "BVMF", "Seoul": "XKRX", "Shanghai": "XSHG", "Singapore": "XSES", "Stockholm": "XSTO",
    "Sydney": "XASX", "Taipei": "XTAI", "Tallinn": "XTAL", "Tokyo": "XTKS", "Toronto": "XTSE",
    "Vienna": "XWBO", "Vilnius": "XLIT", "Warsaw": "XWAR", "Zurich": "XSWX",
}  # fmt: skip


def record_listings(folder: Path, listings: dict[str, list[str]]) -> None:
    """Keep each symbol's [instrument type, time zone] for nights when Yahoo is down."""
    known = _load(folder / _LISTINGS)
    if known | listings != known:
        _save(folder / _LISTINGS, known | listings)


def symbol_calendars(tracks: Tracks, years: range, folder: Path) -> dict[str, Calendar]:
    """A symbol is left out, to have its days learned from its data, if no calendar fits it."""
    listings = _load(folder / _LISTINGS)
    by_exchange: dict[str, Calendar] = {}
    calendars = {}
    for symbol in (symbol for symbol in tracks if symbol in listings):
        instrument, zone = listings[symbol]
        if instrument in _ROUND_THE_CLOCK:
            calendars[symbol] = Calendar(weekmask=_ROUND_THE_CLOCK[instrument])
        elif exchange := _EXCHANGE_BY_CITY.get(zone.rpartition("/")[2]):
            if exchange not in by_exchange:
                by_exchange[exchange] = _cached_calendar(exchange, years, folder / "cache")
            # An index or a future need not keep the holidays of the city it is published in.
            if instrument not in ("INDEX", "FUTURE") or _keeps(tracks[symbol], by_exchange[exchange]):
                calendars[symbol] = by_exchange[exchange]
    return calendars


def _keeps(track: Track, calendar: Calendar) -> bool:
    last_year = track.dates[-250:].astype("datetime64[D]")
    return bool(np.count_nonzero(~np.is_busday(last_year, calendar.weekmask, list(calendar.closed))) <= 2)


def _cached_calendar(exchange: str, years: range, cache: Path) -> Calendar:
    path = cache / f"{exchange}.json"
    key = [version("exchange_calendars"), years[0], years[-1]]
    entry = _load(path)
    if entry.get("key") != key:
        weekmask, closed = _trading_days(exchange, years[0], years[-1])
        entry = {"key": key, "weekmask": weekmask, "closed": closed}
        _save(path, entry)
    return Calendar(weekmask=entry["weekmask"], closed=tuple(entry["closed"]))


@lru_cache
def _trading_days(exchange: str, first_year: int, last_year: int) -> tuple[str, list[str]]:
    import exchange_calendars
    import pandas as pd

    # Some calendars cover limited years, and only their class says which.
    rules = type(exchange_calendars.get_calendar(exchange, start="2024-01-01", end="2024-02-01"))
    end = min(pd.Timestamp(last_year, 12, 31), rules.bound_max() or pd.Timestamp.max)
    start = min(pd.Timestamp(first_year, 1, 1), end - pd.DateOffset(years=1))
    start = max(start, rules.bound_min() or start)
    if start >= end:
        return "1111100", []
    sessions = rules(start=start, end=end).sessions
    weekdays = set(sessions[-100:].day_of_week)
    weekmask = "".join(str(int(weekday in weekdays)) for weekday in range(7))
    days = pd.date_range(start, end)
    return weekmask, list(days[days.day_of_week.isin(weekdays)].difference(sessions).strftime("%Y-%m-%d"))


def _load(path: Path) -> dict[str, Any]:
    """A lost or damaged file is made again."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        if saved["format"] > _FORMAT:
            raise StoreError(f"{path} is from a later release. Upgrade Nightcast.")
        return dict(saved["content"])
    return {}


def _save(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps({"format": _FORMAT, "content": content}))
