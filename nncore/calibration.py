"""Intervals recalibrated on unseen days."""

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
    target = predictor.frame(some.sheet).to_target(some.outcomes)
    quantiles = predictor.classes.quantiles(predictor.probabilities(some.sheet), LEVELS)
    best = min(_FACTORS, key=lambda factor: pinball(target, widened(quantiles, factor)).mean())
    days = len(np.unique(some.rows.day))
    return float(best ** (days / (days + _DOUBT_DAYS + 5 * some.rows.step.max())))
