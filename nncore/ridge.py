"""Ridge regression toward starting weights, cross-validated over periods that are split by time."""

from itertools import pairwise

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.sheet import DRIVER, HOLIDAYS, KNOWN, RECENT, STARTING, Column

DROPPED = 1e9
_NOTHING = 1e-9  # a gain from rounding alone
_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 10.0)
_GROUP_PENALTIES = (0.003, 0.03, 0.3)
_HOLIDAY_PENALTY = 0.01  # at most: a stronger one would silence columns that are zero on most days
# The gain, in standard errors, that keeps a group or gives it a penalty of its own.
# An outside series must prove itself; the series' own calendar need only do no harm.
_OUTSIDE_GROUP, _OWN_GROUP, _OWN_PENALTY = 2.0, -1.0, 3.0
# What the starting net has learned elsewhere is not given up for one bad period.
_STARTED_GROUP = -2.5
_STARTED_BIAS, _FREE_BIAS = 2.0, 1e-4  # the bias' penalty, with that net and without


class Ridge:
    """`inputs` is (columns and a bias, patterns in order of time). Sums by period give every fit.

    `trust` is how far the weights may go from a starting net's toward the fitted ones.
    """

    def __init__(
        self, columns: list[Column], inputs: Floats, start: Floats, cuts: Ints, trust: float
    ) -> None:
        self.columns, self.inputs, self.start = columns, inputs, start
        self._count = inputs.shape[1]
        self._started = {column.group for column in columns if column.name in STARTING.values()}
        self._is_outside = np.array([column.group.startswith((DRIVER, KNOWN)) for column in columns], bool)
        self._trust = trust
        self._periods = [slice(*ends) for ends in pairwise([0, *cuts, self._count])]
        self._grams = np.array([inputs[:, p] @ inputs[:, p].T for p in self._periods], np.float64)
        self._other_grams = self._grams.sum(axis=0) - self._grams
        self._moments = np.zeros(self._grams.shape[:2])

    def aim_at(self, target: Floats) -> None:
        self._moments = np.array([self.inputs[:, p] @ target[p] for p in self._periods], np.float64)

    def solve(self, penalties: Floats) -> Floats:
        weights = self._solve(self._grams.sum(axis=0), self._moments.sum(axis=0), penalties)
        return self._tempered(weights, penalties)

    def unseen_fit(self, penalties: Floats) -> Floats:
        weights = self._tempered(self._without_each_period(penalties), penalties)
        return np.concatenate([w @ self.inputs[:, p] for w, p in zip(weights, self._periods, strict=True)])

    def choose_penalties(self, by_group: bool) -> tuple[Floats, dict[str, float]]:
        """One penalty for all; with `by_group`, each group then kept, freed or dropped. Also their gains."""
        groups = np.array([column.group for column in self.columns])
        common = self._common_penalty()
        penalties = np.full(len(groups), common)
        if not by_group:
            return penalties, {}
        gains = {}
        for group in reversed(dict.fromkeys(groups.tolist())):
            losses = {
                penalty: self._losses(np.where(groups == group, penalty, penalties))
                for penalty in {DROPPED, common, *_GROUP_PENALTIES}
            }
            best = min(sorted({common, *_GROUP_PENALTIES}), key=lambda penalty: losses[penalty].sum())
            is_outside = self._is_outside[groups == group].any()
            if not is_outside and not _is_evident(losses[common] - losses[best] - _NOTHING, _OWN_PENALTY):
                best = common
            gain = losses[DROPPED] - losses[best]
            gains[group] = float(gain.sum())
            needed = (
                _OUTSIDE_GROUP if is_outside else _STARTED_GROUP if group in self._started else _OWN_GROUP
            )
            is_kept = group == RECENT or _is_evident(gain, needed)
            penalties[groups == group] = best if is_kept else DROPPED
        if HOLIDAYS in self._started:
            rare = (groups == HOLIDAYS) & (penalties < DROPPED)
            penalties[rare] = penalties[rare].clip(0, _HOLIDAY_PENALTY)
        return penalties, gains

    def _common_penalty(self) -> float:
        """The strongest that is within a standard error of the best: the future drifts too."""
        losses = {penalty: self._losses(np.full(len(self.columns), penalty)) for penalty in _PENALTIES}
        least = min(losses.values(), key=np.sum)
        return max(p for p, loss in losses.items() if loss is least or not _is_evident(loss - least, 1))

    def _leans_on_net(self, penalties: Floats) -> bool:
        """The starting net takes an outside series' effect for noise, so a job with one goes its own way."""
        return bool(self._started) and not (penalties[self._is_outside] < DROPPED).any()

    def _tempered(self, weights: Floats, penalties: Floats) -> Floats:
        """Part of the way back to the starting net."""
        doubt = (1 - self._trust) * self._leans_on_net(penalties) * np.append(penalties < DROPPED, True)
        return np.asarray(weights + doubt * (self.start - weights), np.float32)

    def _solve(self, grams: Floats, moments: Floats, penalties: Floats) -> Floats:
        pull = (
            np.append(penalties, _STARTED_BIAS if self._leans_on_net(penalties) else _FREE_BIAS) * self._count
        )
        centre = self.start * np.append(penalties < DROPPED, True)
        return np.linalg.solve(grams + np.diag(pull), (moments + pull * centre)[..., None])[..., 0]

    def _without_each_period(self, penalties: Floats) -> Floats:
        return self._solve(self._other_grams, self._moments.sum(axis=0) - self._moments, penalties)

    def _losses(self, penalties: Floats) -> Floats:
        """Each period's share of the mean squared error, less a constant."""
        weights = self._without_each_period(penalties)
        fitted = (self._grams @ weights[..., None])[..., 0]
        losses: Floats = (weights * (fitted - 2 * self._moments)).sum(axis=1) / self._count
        return losses


def _is_evident(gains: Floats, standard_errors: float) -> bool:
    return bool(gains.sum() >= standard_errors * gains.std() * np.sqrt(len(gains)))
