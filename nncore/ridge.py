"""Ridge regression toward starting weights, cross-validated over periods that are split by time."""

from itertools import pairwise

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.sheet import DRIVER, KNOWN, RECENT, Column

DROPPED = 1e9
_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 10.0)
_GROUP_PENALTIES = (0.003, 0.03, 0.3)
# The gain, in standard errors, that keeps a group or gives it a penalty of its own.
# An outside series must prove itself; the series' own calendar need only do no harm.
_OUTSIDE_GROUP, _OWN_GROUP, _OWN_PENALTY = 2.0, -1.0, 3.0


class Ridge:
    """`inputs` is (columns and a bias, patterns in order of time). Sums by period give every fit."""

    def __init__(self, columns: list[Column], inputs: Floats, start: Floats, cuts: Ints) -> None:
        self.columns, self.inputs, self.start = columns, inputs, start
        self._count = inputs.shape[1]
        self._periods = [slice(*ends) for ends in pairwise([0, *cuts, self._count])]
        self._grams = np.array([inputs[:, p] @ inputs[:, p].T for p in self._periods], np.float64)
        self._other_grams = self._grams.sum(axis=0) - self._grams
        self._moments = np.zeros(self._grams.shape[:2])

    def aim_at(self, target: Floats) -> None:
        self._moments = np.array([self.inputs[:, p] @ target[p] for p in self._periods], np.float64)

    def solve(self, penalties: Floats) -> Floats:
        return self._solve(self._grams.sum(axis=0), self._moments.sum(axis=0), penalties).astype(np.float32)

    def unseen_fit(self, penalties: Floats) -> Floats:
        weights = self._without_each_period(penalties).astype(np.float32)
        return np.concatenate([w @ self.inputs[:, p] for w, p in zip(weights, self._periods, strict=True)])

    def choose_penalties(self) -> tuple[Floats, dict[str, float]]:
        """One penalty for all, then each group kept, freed or dropped. Also each group's gain."""
        groups = np.array([column.group for column in self.columns])
        common = self._common_penalty()
        penalties, gains = np.full(len(groups), common), {}
        for group in reversed(dict.fromkeys(groups.tolist())):
            losses = {
                penalty: self._losses(np.where(groups == group, penalty, penalties))
                for penalty in {DROPPED, common, *_GROUP_PENALTIES}
            }
            best = min(sorted({common, *_GROUP_PENALTIES}), key=lambda penalty: losses[penalty].sum())
            is_outside = group.startswith((DRIVER, KNOWN))
            if not is_outside and not _is_evident(losses[common] - losses[best], _OWN_PENALTY):
                best = common
            gain = losses[DROPPED] - losses[best]
            gains[group] = float(gain.sum())
            is_kept = group == RECENT or _is_evident(gain, _OUTSIDE_GROUP if is_outside else _OWN_GROUP)
            penalties[groups == group] = best if is_kept else DROPPED
        return penalties, gains

    def _common_penalty(self) -> float:
        """The strongest that is within a standard error of the best: the future drifts too."""
        losses = {penalty: self._losses(np.full(len(self.columns), penalty)) for penalty in _PENALTIES}
        least = min(losses.values(), key=np.sum)
        return max(p for p, loss in losses.items() if loss is least or not _is_evident(loss - least, 1))

    def _solve(self, grams: Floats, moments: Floats, penalties: Floats) -> Floats:
        pull = np.append(penalties, 1e-4) * self._count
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
