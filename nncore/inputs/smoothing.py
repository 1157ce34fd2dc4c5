"""Averages along the last axis of a (series, time) grid."""

from functools import lru_cache

import numpy as np

from nncore.arrays import Floats

_BLOCK = 16


@lru_cache(maxsize=256)
def _decay_matrix(keep: float) -> Floats:
    lag = np.arange(_BLOCK)[None, :] - np.arange(_BLOCK)[:, None]
    matrix = np.where(lag >= 0, keep ** np.abs(lag), 0)
    return np.where(matrix > 1e-12, matrix, 0).astype(np.float32)


def _decayed_sum(values: Floats, keep: float) -> Floats:
    """sum[t] = values[t] + keep * sum[t - 1], a block at a time: a matrix product beats a loop tenfold."""
    *lead, length = values.shape
    blocks = np.zeros((*lead, -(-length // _BLOCK), _BLOCK), np.float32)
    blocks.reshape(*lead, -1)[..., :length] = values
    matrix = _decay_matrix(keep)
    if length > _BLOCK:
        ends = (blocks.reshape(-1, _BLOCK) @ matrix[:, -1]).reshape(*lead, -1)
        carried = _decayed_sum(ends, keep**_BLOCK) if keep**_BLOCK > 1e-7 else ends
        blocks[..., 1:, 0] += np.float32(keep) * carried[..., :-1]
    return (blocks.reshape(-1, _BLOCK) @ matrix).reshape(*lead, -1)[..., :length]


def average(
    values: Floats, half_life: float, seen: Floats | None = None, prior: Floats | None = None
) -> Floats:
    """Exponential average of the past and present. `seen` is 0 on gaps, which then fade toward `prior`."""
    keep = 0.5 ** (1 / half_life)
    if seen is None:
        weight = (1 - np.exp(np.maximum(np.log(keep) * np.arange(1, values.shape[-1] + 1), -30))) / (1 - keep)
        return np.asarray(_decayed_sum(values, keep) * (1 / weight).astype(np.float32))
    total, weight = _decayed_sum(values * seen, keep), _decayed_sum(seen, keep)
    return total / (weight + 1e-20) if prior is None else (total + 0.01 * prior) / (weight + 0.01)


def by_weekday(values: Floats) -> Floats:
    """(series, whole weeks of days) as (series, weekday, week)."""
    return values.reshape(len(values), -1, 7).swapaxes(1, 2)


def by_day(values: Floats) -> Floats:
    return values.swapaxes(1, 2).reshape(len(values), -1)


def weekday_average(values: Floats, half_life_weeks: float, seen: Floats) -> Floats:
    return by_day(average(by_weekday(values), half_life_weeks, by_weekday(seen)))


def centred_sum(values: Floats, reach: int) -> Floats:
    """Looks `reach` days ahead: only for days long past."""
    padded = np.pad(values, ((0, 0), (reach + 1, reach)))
    running = padded.cumsum(axis=1, dtype=np.float64)
    return np.asarray((running[:, 2 * reach + 1 :] - running[:, : -2 * reach - 1]).astype(np.float32))


def median_of_three(a: Floats, b: Floats, c: Floats) -> Floats:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def median_of_five(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    return median_of_three(low, np.minimum(np.maximum(a, b), np.maximum(c, d)), e)


def held(values: Floats, seen: Floats) -> Floats:
    """Each gap takes the value before it."""
    latest = np.maximum.accumulate(np.arange(values.shape[-1]) * (seen > 0), axis=-1)
    return np.take_along_axis(values, latest, -1)


def shifted(values: Floats, steps: int) -> Floats:
    """The values `steps` earlier; the ends repeat."""
    return values.take(np.arange(values.shape[-1]) - steps, axis=-1, mode="clip")
