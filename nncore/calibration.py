"""Intervals recalibrated on unseen days."""

from bisect import bisect_left

import numpy as np

from nncore.metrics import pinball
from nncore.predictor import Predictor, widened
from nncore.samples import Windows
from nncore.table import LEVELS
from nncore.verification import Exam

_FACTORS = np.exp(np.linspace(-0.6, 0.6, 25))
_MOST_ROWS = 3000
_DOUBT_DAYS = 400


def calibrated_spread(predictor: Predictor, windows: Windows, exam: Exam) -> float:
    """The widening with the least loss, shrunk toward none: a few months are mostly luck."""
    some = windows[:: len(windows) // _MOST_ROWS + 1]
    target = predictor.frame(some.sheet).to_target(some.taught)
    quantiles = predictor.classes.quantiles(predictor.probabilities(some.sheet), LEVELS)

    def loss(place: int) -> float:
        return float(pinball(target, widened(quantiles, float(_FACTORS[place]))).mean())

    # The loss is convex in the factor, so bisection finds where it stops falling.
    best = _FACTORS[bisect_left(range(len(_FACTORS) - 1), True, key=lambda at: loss(at + 1) >= loss(at))]
    days = len(np.unique(some.rows.day))
    return float(best ** (days / (days + _DOUBT_DAYS + 5 * some.rows.step.max())))
