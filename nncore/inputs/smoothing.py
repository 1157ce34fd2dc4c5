"""Averages along the last axis of a (series, time) grid."""

from functools import lru_cache

import numpy as np

from nncore.arrays import Floats

_BLOCK, _LONGEST_WHOLE = 16, 64


@lru_cache(maxsize=512)
def _decay_matrix(keep: float, length: int) -> Floats:
    lag = np.arange(length)[None, :] - np.arange(length)[:, None]
    matrix = np.where(lag >= 0, keep ** np.abs(lag), 0)
    return np.where(matrix > 1e-12, matrix, 0).astype(np.float32)


def _decayed_sum(values: Floats, keep: float, weights: Floats | None = None) -> Floats:
    """sum[t] = values[t] + keep * sum[t - 1], a block at a time: a matrix product beats a loop tenfold."""
    *lead, length = values.shape
    blocks = np.empty((*lead, -(-length // _BLOCK), _BLOCK), np.float32)
    flat = blocks.reshape(*lead, -1)
    flat[..., length:] = 0
    flat[..., :length] = values if weights is None else values * weights
    matrix, count, block_keep = _decay_matrix(keep, _BLOCK), blocks.shape[-2], keep**_BLOCK
    ends: Floats = (blocks.reshape(-1, _BLOCK) @ matrix[:, -1]).reshape(-1, count)
    if count <= _LONGEST_WHOLE:
        ends = ends @ _decay_matrix(block_keep, _LONGEST_WHOLE)[:count, :count]
    elif block_keep > 1e-7:
        ends = _decayed_sum(ends, block_keep)
    blocks.reshape(-1, count, _BLOCK)[:, 1:, 0] += np.float32(keep) * ends[:, :-1]
    return (blocks.reshape(-1, _BLOCK) @ matrix).reshape(*lead, -1)[..., :length]


class Averager:
    """Exponential averages of the past and present. `seen` is 0 on gaps; one row may stand for all series."""

    def __init__(self, seen: Floats) -> None:
        self._seen = seen
        self._weights: dict[float, Floats] = {}

    def __call__(self, values: Floats, half_life: float, prior: Floats | None = None) -> Floats:
        """Gaps fade toward `prior`."""
        keep = 0.5 ** (1 / half_life)
        if half_life not in self._weights:
            self._weights[half_life] = _decayed_sum(self._seen, keep)
        total, weight = _decayed_sum(values, keep, self._seen), self._weights[half_life]
        return total / (weight + 1e-20) if prior is None else (total + 0.01 * prior) / (weight + 0.01)


def average(
    values: Floats, half_life: float, seen: Floats | None = None, prior: Floats | None = None
) -> Floats:
    """Without `seen`, there are no gaps."""
    if seen is not None:
        return Averager(seen)(values, half_life, prior)
    keep = 0.5 ** (1 / half_life)
    return np.asarray(_decayed_sum(values, keep) * _inverse_weight(keep, values.shape[-1]))


@lru_cache(maxsize=64)
def _inverse_weight(keep: float, length: int) -> Floats:
    weight = (1 - np.exp(np.maximum(np.log(keep) * np.arange(1, length + 1), -30))) / (1 - keep)
    return np.asarray((1 / weight).astype(np.float32))


def _by_weekday(values: Floats) -> Floats:
    """(series, whole weeks of days) as (series, weekday, week)."""
    return values.reshape(len(values), -1, 7).swapaxes(1, 2)


def weekday_average(values: Floats, half_life_weeks: float, seen: Floats) -> Floats:
    return (
        average(_by_weekday(values), half_life_weeks, _by_weekday(seen)).swapaxes(1, 2).reshape(values.shape)
    )


def centred_sum(values: Floats, reach: int) -> Floats:
    """Looks `reach` days ahead: only for days long past."""
    length, width = values.shape[1], 2 * reach + 1
    sums = np.zeros((len(values), length + width - 1), np.float32)
    sums[:, reach : reach + length] = values
    # Sums of 1, 2, 4 and more days make up the width: quicker than a running sum, which does not vectorise.
    total, done = np.zeros(values.shape, np.float32), 0
    for span in (2**bit for bit in range(width.bit_length())):
        if width & span:
            total += sums[:, done : done + length]
            done += span
        sums = sums[:, :-span] + sums[:, span:]
    return total


def within(values: Floats, centre: Floats | int, reach: Floats) -> Floats:
    """Several times quicker than `clip` with arrays for bounds."""
    return np.minimum(np.maximum(values, centre - reach), centre + reach)


def median_of_three(a: Floats, b: Floats, c: Floats) -> Floats:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def median_of_five(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    return median_of_three(low, np.minimum(np.maximum(a, b), np.maximum(c, d)), e)


def held(values: Floats, seen: Floats, period: int = 1) -> Floats:
    """Each gap takes the latest value a whole number of periods before it."""
    days = np.arange(seen.shape[1])
    own = np.where(seen > 0, days, days % period).reshape(len(seen), -1, period)
    latest = np.maximum.accumulate(own, axis=1).reshape(seen.shape)
    return values.take(latest[0], axis=1) if len(seen) == 1 else np.take_along_axis(values, latest, 1)


def shifted(values: Floats, steps: int) -> Floats:
    """The values `steps` earlier; the ends repeat."""
    length, moved = values.shape[-1], np.empty_like(values)
    gap = min(abs(steps), length)
    if steps >= 0:
        moved[..., gap:], moved[..., :gap] = values[..., : length - gap], values[..., :1]
    else:
        moved[..., : length - gap], moved[..., length - gap :] = values[..., gap:], values[..., -1:]
    return moved
