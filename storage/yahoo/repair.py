"""Turn Yahoo's closes into one series without false jumps, ending in today's quoted price.

All work is on log moves: `moves[i]` leads from day i - 1 to day i. Taking a false move out rescales
everything before it. yfinance's own repair needs further requests and skips currencies and futures.
"""

from dataclasses import dataclass, field

import numpy as np

from storage.store.tracks import Track, overlap
from storage.yahoo.bars import Bars, Floats

_UNIT = float(np.log(100))  # pence and pounds, cents and rand
_LARGE = float(np.log(1.2))  # a smaller false move cannot be told from a real one
_USUAL_SPLITS = np.log([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50])
_DAYS_BEFORE_SPLIT, _DAYS_AFTER_SPLIT = 30, 5
_NEARBY_DAYS = 20
_DAYS_HELD_OUT = 20


@dataclass
class Repaired:
    track: Track
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # why the series should be held out


def repair(bars: Bars, stored: Track | None = None) -> Repaired:
    if (bars.close < 0).any():
        return Repaired(Track(bars.dates, bars.close))
    result = Repaired(Track(bars.dates, bars.close * _payout_factors(bars)))
    if bars.instrument != "CRYPTOCURRENCY":  # coins do lose 99% in a day
        _repair_units(result, bars)
    for day in np.flatnonzero(np.abs(bars.splits) > _LARGE):
        _repair_listed_split(result, bars, int(day))
    if stored is not None:
        _defend_history(result, stored, bars)
    if bars.is_share:
        _judge_unlisted_splits(result, bars)
    return result


def _defend_history(result: Repaired, stored: Track, bars: Bars) -> None:
    """Yahoo loses adjustments for days at a time: a jump that the stored days did not have is false."""
    in_stored, in_fresh = overlap(stored, result.track)
    old, new = stored.values[in_stored], result.track.values[in_fresh]
    if len(old) < 2 or (old <= 0).any():
        return
    old_moves, new_moves = _moves(old), _moves(new)
    # The last stored close may simply have been corrected.
    false = np.flatnonzero(np.abs(new_moves[:-1]) > np.abs(old_moves[:-1]) + _LARGE)
    if not len(false):
        return
    steps = new_moves - old_moves
    # The way back from a false level may be less plain than the way there.
    altered = np.flatnonzero(np.abs(steps) > _LARGE)
    days = np.arange(len(bars.dates))[in_fresh]
    _remove_moves(result, days[altered], steps[altered])
    when = _day(bars, days[false[-1]])
    result.notes.append(
        f"Yahoo now shows a jump on {when} that it did not show before; the stored move was kept"
    )


def _moves(values: Floats) -> Floats:
    return np.diff(np.log(values), prepend=np.log(values[0]))


def _later_total(steps: Floats) -> Floats:
    """For each day, the sum of the steps after it."""
    return np.append(np.cumsum(steps[:0:-1])[::-1], 0.0)


def _payout_factors(bars: Bars) -> Floats:
    """Yahoo's dividend adjustment, completed from the listed payouts where it is missing or absurd."""
    with np.errstate(all="ignore"):
        steps = _moves(bars.adjusted / bars.close)
        listed = -np.log1p(-bars.payouts / np.roll(bars.close, 1))
    listed[~np.isfinite(listed)] = 0
    missing = ~np.isfinite(steps) | ((listed > 1e-3) & (np.abs(steps) < listed / 10))
    steps[missing] = listed[missing]
    # A huge payout is real only if the price fell by about as much.
    moves = _moves(bars.close)
    steps[(np.abs(steps) > _LARGE) & (np.abs(moves + steps) > np.abs(moves))] = 0
    return np.exp(-_later_total(steps))


def _repair_units(result: Repaired, bars: Bars) -> None:
    values = result.track.values
    moves = _moves(values)
    days = np.flatnonzero(np.abs(np.abs(moves) - _UNIT) < 0.3)
    if not bars.is_share:  # a rate near zero really does move a hundredfold
        days = days[np.minimum(values[days], values[days - 1]) > 0.05]
    if np.sign(moves[days]).sum():
        days = days[np.flatnonzero([moves[day] > 0 or not _is_surge(bars, day) for day in days.tolist()])]
    steps = np.zeros(len(moves))
    steps[days] = np.sign(moves[days])
    shifts = _later_total(steps)
    shifts += _shift_to_quoted_unit(shifts, values[-1], bars.quote)
    if shifts.any():
        result.track = Track(bars.dates, values * 100.0**shifts)
        result.notes.append(
            f"{np.count_nonzero(shifts)} closes were in another unit (100x) and were repaired"
        )


def _shift_to_quoted_unit(shifts: Floats, last: float, quote: float | None) -> float:
    """The live quote decides, unless it shares a unit that only the last day or two are in."""
    if quote is not None and abs(abs(gap := np.log(quote / last)) - _UNIT) < 0.3:
        return float(np.sign(gap))
    if quote is not None and np.count_nonzero(shifts == 0) > 2:
        return 0.0
    levels, counts = np.unique(shifts, return_counts=True)
    return -float(levels[counts.argmax()])


def _repair_listed_split(result: Repaired, bars: Bars, split_day: int) -> None:
    """Near a split, a move of its size is an adjustment that was missed, doubled or misplaced."""
    moves, size = _moves(result.track.values), abs(bars.splits[split_day])
    usual = _usual_move(moves, split_day)
    if size < 5 * usual:
        return
    near = np.arange(
        max(split_day - _DAYS_BEFORE_SPLIT, 1), min(split_day + _DAYS_AFTER_SPLIT + 1, len(moves))
    )
    days = near[np.abs(np.abs(moves[near]) - size) < np.clip(6 * usual, size / 8, size / 3)]
    if np.sign(moves[days]).sum():
        days = days[np.array([abs(day - split_day) <= 1 or not _is_surge(bars, day) for day in days], bool)]
    if len(days):
        _remove_moves(result, days, np.sign(moves[days]) * size)
        result.notes.append(f"the split of {_day(bars, split_day)} was wrongly adjusted and was repaired")


def _judge_unlisted_splits(result: Repaired, bars: Bars) -> None:
    """A crash brings a surge of trading; a split only changes the number of shares in each trade."""
    moves = _moves(result.track.values)
    for day in np.flatnonzero(np.abs(moves) > _USUAL_SPLITS[0] - 0.06).tolist():
        size = _USUAL_SPLITS[np.abs(_USUAL_SPLITS - abs(moves[day])).argmin()]
        step, usual = np.sign(moves[day]) * size, _usual_move(moves, day)
        if abs(moves[day] - step) > np.clip(4 * usual, 0.02, 0.06) or size < 15 * usual:
            continue
        if _is_surge(bars, day, np.exp(-step)):
            continue
        jump = f"the move of {np.expm1(moves[day]):+.0%} on {_day(bars, day)}"
        if _volume_follows(bars, day, step):
            _remove_moves(result, np.array([day]), np.array([step]))
            result.notes.append(f"{jump} was a split that Yahoo does not list, and was repaired")
        elif day >= len(moves) - _DAYS_HELD_OUT:
            result.doubt = (
                f"Held out: {jump} has the size of a split and came without heavy trading, but Yahoo lists "
                f"no split. It returns when Yahoo corrects this, or after {_DAYS_HELD_OUT} trading days."
            )
        else:
            result.notes.append(f"{jump} may be a split that Yahoo does not list; it was left")


def _remove_moves(result: Repaired, days: np.ndarray, sizes: Floats) -> None:
    steps = np.zeros(len(result.track.dates))
    steps[days] = sizes
    result.track = Track(result.track.dates, result.track.values * np.exp(_later_total(steps)))


def _usual_move(moves: Floats, day: int) -> float:
    return float(np.median(np.abs(moves[max(day - _NEARBY_DAYS, 0) : day + _NEARBY_DAYS])))


def _volume_before(bars: Bars, day: int) -> float:
    return float(np.median(bars.volume[max(day - _NEARBY_DAYS, 0) : day]))


def _is_surge(bars: Bars, day: int, new_shares: float = 1.0) -> bool:
    """Whether far more was traded than a split into `new_shares` explains."""
    return bool(0 < _volume_before(bars, day) * max(4, 2 * new_shares) < bars.volume[day])


def _volume_follows(bars: Bars, day: int, step: float) -> bool:
    """Whether volume has moved for good by the inverse of the price's step, with no burst on the day."""
    before, after = _volume_before(bars, day), bars.volume[day : day + _NEARBY_DAYS]
    if len(after) < _NEARBY_DAYS or not before > 0 or not (level := np.median(after)) > 0:
        return False
    return bool(abs(np.log(level / before) + step) < 0.3 and after[0] < 1.5 * level)


def _day(bars: Bars, day: int) -> str:
    return str(bars.dates[day].astype("datetime64[D]"))
