"""Direct links from the inputs that move and widen the forecast, solved in closed form.

A class net learns a plain shift slowly, one class at a time. These links take the linear part, and their
cheap refits tell which input groups help on validation periods that are split by time.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats
from nncore.frame import spread_of
from nncore.inputs.sheet import Sheet, Use
from nncore.inputs.starting_net import trust_in
from nncore.ridge import DROPPED, Ridge
from nncore.rows import Rows

PERIODS = 5
_HUBER = 1.3
_LIGHT_PENALTY = 0.03
_REWEIGHTINGS = 2


@dataclass(frozen=True, eq=False)
class Links:
    """A ridge regression on named columns. The penalties are per pattern; the last weight is the bias."""

    keys: tuple[str, ...]
    penalties: Floats
    weights: Floats

    def __call__(self, sheet: Sheet) -> Floats:
        return np.asarray(self.weights[:-1] @ sheet.matrix(self.keys) + self.weights[-1])


@dataclass(frozen=True, eq=False)
class Direct:
    location: Links
    log_spread: Links

    def __call__(self, sheet: Sheet) -> tuple[Floats, Floats]:
        return self.location(sheet), spread_of(self.log_spread(sheet))


@dataclass(frozen=True, eq=False)
class DirectFit:
    direct: Direct
    # For each pattern, from links that did not see its period.
    location: Floats
    spread: Floats
    residual: Floats
    worth: dict[str, float]  # share of the loss that each group saves
    kept: set[str]


@dataclass(frozen=True, eq=False)
class _Solution:
    links: Links
    unseen: Floats
    worth: dict[str, float]
    kept: set[str]


def fit_direct(
    sheet: Sheet, target: Floats, rows: Rows, like: Direct | None = None, by_group: bool = True
) -> DirectFit:
    """Patterns are in order of their days. With `like`, keep its columns and penalties instead of choosing.

    Without `by_group`, all groups stay, under one penalty.
    """
    known = (like.location, like.log_spread) if like else (None, None)
    spreads = _ridge(sheet, Use.SPREAD, known[1], rows)
    # Days that are expected to scatter widely say less about the location.
    calm = spread_of(-0.75 * spreads.start @ spreads.inputs)
    calm /= calm.mean()
    aim = target * calm

    def huber_step(fitted: Floats) -> Floats:
        miss = aim - fitted
        size = np.abs(miss)
        reach = _HUBER * size.clip(0, 5).mean() + 1e-6
        return np.asarray(
            miss.clip(-reach, reach) / max((size < reach).mean(dtype=np.float32), np.float32(0.3))
        )

    def gamma_step(fitted: Floats) -> Floats:
        return np.asarray((size / spread_of(fitted)).clip(0, 5) - 1)

    location = _solve(_ridge(sheet, Use.LOCATION, known[0], rows, calm), huber_step, known[0], by_group)
    centre = location.unseen / calm
    size = np.abs(target - centre)
    log_spread = _solve(spreads, gamma_step, known[1], by_group)
    spread = spread_of(log_spread.unseen)
    # The pinball loss goes as the root of the location's squared error, and a quarter of the spread's.
    worth = {
        group: 1 - (1 + location.worth.get(group, 0)) ** -0.5 / (1 + log_spread.worth.get(group, 0) / 4)
        for group in location.worth | log_spread.worth
    }
    direct = Direct(location.links, log_spread.links)
    return DirectFit(
        direct, centre, spread, (target - centre) / spread, worth, location.kept | log_spread.kept
    )


def _ridge(sheet: Sheet, use: Use, known: Links | None, rows: Rows, weights: Floats | int = 1) -> Ridge:
    starts = sheet.starts.get(use, {})
    # A column that is all zeros teaches nothing, but its starting weight will count once it is not.
    columns = [
        column
        for column, values in sheet.columns.items()
        if (
            column.key in known.keys
            if known
            else use in column.use and (starts.get(column.key) or values.any())
        )
    ]
    inputs = np.empty((len(columns) + 1, len(sheet)), np.float32)
    inputs[-1] = weights
    for row, column in zip(inputs, columns, strict=False):
        np.multiply(sheet.columns[column], weights, out=row)
    start = np.array([*(starts.get(column.key, 0) for column in columns), 0], np.float32)
    cuts = np.searchsorted(rows.day, rows.day[np.arange(1, PERIODS) * len(rows) // PERIODS])
    return Ridge(columns, inputs, start, cuts, trust_in(rows))


def _solve(
    ridge: Ridge, step_from: Callable[[Floats], Floats], known: Links | None, by_group: bool
) -> _Solution:
    """Reweighted least squares: `step_from` gives each pattern's move toward a lower loss."""
    penalties = known.penalties if known else np.full(len(ridge.columns), _LIGHT_PENALTY)
    weights = ridge.start
    for _ in range(_REWEIGHTINGS):
        fitted = weights @ ridge.inputs
        step = step_from(fitted)
        ridge.aim_at(fitted + step)
        weights = ridge.solve(penalties)
    worth = {}
    if not known:
        penalties, gains = ridge.choose_penalties(by_group)
        worth = {group: max(gain / (float(step.var()) + 1e-9), -0.5) for group, gain in gains.items()}
    used = penalties < DROPPED
    columns = [column for column, is_used in zip(ridge.columns, used, strict=True) if is_used]
    links = Links(
        tuple(c.key for c in columns), penalties[used], ridge.solve(penalties)[np.append(used, True)]
    )
    return _Solution(links, ridge.unseen_fit(penalties), worth, {column.group for column in columns})
