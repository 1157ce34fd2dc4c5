"""What to forecast: a series, the day to stand on, and the day to look at."""

from dataclasses import dataclass, fields

import numpy as np

from nncore.arrays import Floats, Ints, Mask
from nncore.calendars import EVERY_DAY, Calendar, learn_weekmask
from nncore.dataset import Dataset
from nncore.panel import Panel

WARM_UP = 10
# More steps from one origin repeat what the first few say.
_STEPS_PER_ORIGIN = 4


@dataclass(frozen=True, eq=False)
class Rows:
    """`step` counts the series' own days from `origin` to `day`."""

    series: Ints
    origin: Ints
    day: Ints
    step: Ints

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, which: Ints | Mask | slice) -> "Rows":
        return Rows(self.series[which], self.origin[which], self.day[which], self.step[which])

    def outcomes(self, panel: Panel) -> Floats:
        """The value on each row's day; NaN where there is none."""
        found = panel.as_of(self.series, self.day)
        return np.where(panel.days[found] == self.day, panel.values[found], np.nan)


def join_rows(*parts: Rows) -> Rows:
    return Rows(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Rows)))


def sliding_rows(
    panel: Panel, horizon: int, most: int, rng: np.random.Generator, targets: Mask | None = None
) -> Rows:
    """Up to `most` windows that end on `targets` (default: every value), evenly spread."""
    count = len(panel.values) if targets is None else int(targets.sum())
    repeats = min(horizon, _STEPS_PER_ORIGIN)
    draws = min(most, count * repeats)
    slots = ((np.arange(draws) + rng.random(draws)) * (count * repeats / max(draws, 1))).astype(np.int64)
    target, stratum = np.divmod(slots, repeats)
    if targets is not None:
        target = np.flatnonzero(targets)[target]
    step = ((stratum + rng.random(draws)) * (horizon / repeats)).astype(np.int64) + 1
    series = np.searchsorted(panel.offsets, target, "right") - 1
    fits = target - step >= panel.offsets[series] + WARM_UP
    series, target, step = series[fits], target[fits], step[fits]
    return Rows(series, panel.days[target - step], panel.days[target], step)


def future_rows(data: Dataset, horizon: int) -> Rows:
    """Each series' next `horizon` real days."""
    panel, steps = data.series, np.arange(1, horizon + 1)
    origins = panel.last_days
    ahead: dict[tuple[Calendar, int], Ints] = {}
    starts = list(zip(data.calendars_of(panel, horizon), origins.tolist(), strict=True))
    for calendar, origin in set(starts):
        ahead[calendar, origin] = calendar.shift(np.array([origin]), steps)
    days = np.concatenate([ahead[start] for start in starts])
    return Rows(
        np.arange(len(panel)).repeat(horizon), origins.repeat(horizon), days, np.tile(steps, len(panel))
    )


def rolling_rows(panel: Panel, start: int, horizon: int) -> Rows:
    """Every day after `start`, forecast from `start` and from each `horizon`-th day after it."""
    known: dict[bytes, Ints] = {}
    parts = []
    for index in range(len(panel)):
        days = panel.days[panel.span(index)]
        if (key := days.tobytes()) not in known:
            known[key] = _rolling_days(days, start, horizon)
        parts.append(known[key])
    series = np.arange(len(panel)).repeat([part.shape[1] for part in parts])
    return Rows(series, *np.concatenate(parts, axis=1))


def _rolling_days(days: Ints, start: int, horizon: int) -> Ints:
    """One series' origins, days and steps."""
    before, after = days[days <= start], days[days > start]
    if not (len(before) and len(after)):
        return np.zeros((3, 0), np.int64)
    origin = before[-1]
    # Where every day is a real day, one without a value is a gap and still counts as a step.
    if learn_weekmask(before) == EVERY_DAY:
        origin, after = start, np.arange(start + 1, after[-1] + 1)
    block, offset = np.divmod(np.arange(len(after)), horizon)
    return np.stack([np.append(origin, after)[block * horizon], after, offset + 1])
