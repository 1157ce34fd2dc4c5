"""One night's closes for a list of symbols."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from storage.exchanges import record_listings
from storage.intake import KEPT, Intake
from storage.store.tracks import Tracks
from storage.yahoo import client
from storage.yahoo.bars import finished_bars
from storage.yahoo.client import Failure
from storage.yahoo.repair import repair

# Identical requests give adjusted closes that differ by about 1e-5.
NOISE = 1e-4


def take_in_symbols(symbols: Sequence[str], start: date, old: Tracks, folder: Path, now: datetime) -> Intake:
    """Whole histories are fetched: it is still one request each, and shows every restatement."""
    intake = Intake(tolerance=NOISE)
    listings = {}
    for symbol, reply in client.default_client.download(symbols, start, folder / "cache" / "yfinance"):
        if isinstance(reply, Failure) or not len((bars := finished_bars(reply, now)).dates):
            reason = (reply if isinstance(reply, Failure) else Failure.EMPTY).value
            intake.problems[symbol] = f"{reason} {KEPT}" if symbol in old else reason
            continue
        listings[symbol] = [bars.instrument, reply.meta["exchangeTimezoneName"]]
        result = repair(bars, old.get(symbol))
        intake.notes += [f"{symbol}: {note}." for note in result.notes]
        if result.doubt:
            intake.problems[symbol] = result.doubt
            intake.held_out.add(symbol)
        else:
            intake.tracks[symbol] = result.track
    record_listings(folder, listings)
    return intake
