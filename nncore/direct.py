"""Direct links from the inputs that move and widen the forecast, solved in closed form.

A class net learns a plain shift slowly, one class at a time. These links take the linear part, and their
cheap refits tell which input groups help on validation periods that are split by time.
"""

from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.sheet import DRIVER, KNOWN, RECENT, Column, Sheet, Use
from nncore.knobs import K

PERIODS = K.get("periods", 5)
_PENALTIES = K.get("pens", (3e-3, 1e-2, 3e-2, 1e-1, 3e-1, 1.0, 10.0))
_DROPPED = 1e9
_HUBER = K.get("huber", 1.5)
_EVIDENCE = 1.0


@dataclass(frozen=True, eq=False)
class Links:
    """A ridge regression on named columns. The penalties are per pattern; the last weight is the bias."""

    keys: tuple[str, ...]
    penalties: Floats
    weights: Floats

    def __call__(self, sheet: Sheet) -> Floats:
        return self.weights[:-1] @ sheet.matrix(self.keys) + self.weights[-1]


@dataclass(frozen=True, eq=False)
class Direct:
    location: Links
    log_spread: Links

    def __call__(self, sheet: Sheet) -> tuple[Floats, Floats]:
        return self.location(sheet), _spread(self.log_spread(sheet))


@dataclass(frozen=True, eq=False)
class DirectFit:
    direct: Direct
    # For each pattern, from links that did not see its period.
    location: Floats
    spread: Floats
    residual: Floats
    worth: dict[str, float]  # share of the loss that each group saves
    kept: set[str]


def _spread(logarithm: Floats) -> Floats:
    return np.exp(logarithm.clip(-3, 3))


class _Regression:
    """Patterns lie in order of time. Sums by period give every cross-validated fit without another pass."""

    def __init__(self, sheet: Sheet, columns: list[Column], bounds: Ints) -> None:
        self.columns = columns
        self.inputs = np.stack([*(sheet.columns[column] for column in columns), np.ones(len(sheet), np.float32)])
        self.periods = [slice(start, end) for start, end in zip(bounds[:-1], bounds[1:], strict=True)]
        self.grams = np.array([self.inputs[:, p] @ self.inputs[:, p].T for p in self.periods], np.float64)
        self.count = len(sheet)
        self.moments = np.zeros(self.grams.shape[:2])

    def aim_at(self, target: Floats) -> None:
        self.moments = np.array([self.inputs[:, p] @ target[p] for p in self.periods], np.float64)

    def _ridge(self, penalties: Floats) -> Floats:
        return np.diag(np.append(penalties, 1e-4) * self.count)

    def solve(self, penalties: Floats) -> Floats:
        system = self.grams.sum(axis=0) + self._ridge(penalties)
        return np.linalg.solve(system, self.moments.sum(axis=0)).astype(np.float32)

    def solve_without_each_period(self, penalties: Floats) -> Floats:
        systems = self.grams.sum(axis=0) - self.grams + self._ridge(penalties)
        return np.linalg.solve(systems, (self.moments.sum(axis=0) - self.moments)[..., None])[..., 0]

    def losses(self, penalties: Floats) -> Floats:
        """Each period's share of the mean squared error, less a constant."""
        weights = self.solve_without_each_period(penalties)
        return (weights * ((self.grams @ weights[..., None])[..., 0] - 2 * self.moments)).sum(axis=1) / self.count

    def unseen_fit(self, penalties: Floats) -> Floats:
        weights = self.solve_without_each_period(penalties).astype(np.float32)
        return np.concatenate([w @ self.inputs[:, p] for w, p in zip(weights, self.periods, strict=True)])

    def choose_penalties(self) -> tuple[Floats, dict[str, float]]:
        """One penalty for all, then each group kept, damped or dropped. Also each group's gain."""
        groups = np.array([column.group for column in self.columns])
        common = min(_PENALTIES, key=lambda penalty: self.losses(np.full(len(groups), penalty)).sum())
        penalties, gains = np.full(len(groups), common), {}
        for group in reversed(dict.fromkeys(groups.tolist())):
            choices = {p: self.losses(np.where(groups == group, p, penalties)) for p in (common / 10, common, common * 10)}
            best = min(choices, key=lambda penalty: choices[penalty].sum()) if K.get("damp", 1) else common
            gain = self.losses(np.where(groups == group, _DROPPED, penalties)) - choices[best]
            gains[group] = float(gain.sum())
            # An outside series must prove itself; the series' own calendar need only do no harm.
            needed = _EVIDENCE * gain.std() * np.sqrt(len(gain)) if group.startswith((DRIVER, KNOWN)) else -K.get("lenient", 0) * gain.std() * np.sqrt(len(gain))
            penalties[groups == group] = best if group == RECENT or gain.sum() >= needed else _DROPPED
        return penalties, gains

    def links(self, penalties: Floats) -> Links:
        used = penalties < _DROPPED
        keys = tuple(column.key for column, keep in zip(self.columns, used, strict=True) if keep)
        return Links(keys, penalties[used], self.solve(penalties)[np.append(used, True)])


def fit_direct(sheet: Sheet, target: Floats, days: Ints, like: Direct | None = None) -> DirectFit:
    """Patterns are in order of `days`. With `like`, keep its columns and penalties instead of choosing."""
    cuts = days[(np.arange(1, PERIODS) * len(days)) // PERIODS]
    bounds = np.concatenate([[0], np.searchsorted(days, cuts), [len(days)]])
    worth: dict[str, float] = {}
    kept: set[str] = set()

    def solve(use: Use, known: Links | None, start: Floats, refine, unit: float) -> tuple[Links, Floats]:
        columns = [c for c in sheet.columns if (c.key in known.keys if known else use in c.use and sheet.columns[c].any())]
        regression = _Regression(sheet, columns, bounds)
        penalties = known.penalties if known else np.full(len(columns), _PENALTIES[0])
        regression.aim_at(start)
        for _ in range(2):
            fitted = regression.solve(penalties) @ regression.inputs
            step = refine(fitted)
            regression.aim_at(fitted + step)
        if not known:
            penalties, gains = regression.choose_penalties()
            for group, gain in gains.items():
                worth[group] = worth.get(group, 0) + gain * unit / (float(step.var()) + 1e-9)
        kept.update(c.group for c, penalty in zip(columns, penalties, strict=True) if penalty < _DROPPED)
        return regression.links(penalties), regression.unseen_fit(penalties)

    def huber_step(fitted: Floats) -> Floats:
        miss = target - fitted
        reach = _HUBER * np.abs(miss).clip(0, 5).mean() + 1e-6
        return miss.clip(-reach, reach) / max((np.abs(miss) < reach).mean(dtype=np.float32), 0.3)

    location, centre = solve(Use.LOCATION, like and like.location, target.clip(-10, 10), huber_step, 0.5)
    size = np.abs(target - centre)
    log_spread, logarithm = solve(
        Use.SPREAD, like and like.log_spread, np.log(size + 0.5) - np.float32(0.3), lambda fitted: (size / _spread(fitted)).clip(0, K.get("sclip", 5)) - 1, 0.25
    )
    return DirectFit(Direct(location, log_spread), centre, _spread(logarithm), (target - centre) / _spread(logarithm), worth, kept)
