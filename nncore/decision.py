"""The decision stage: which outputs are strongest (Brenych and Tymoshchuk). Ties go to the first."""

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.errors import SettingsError


def winner_take_all(outputs: Floats) -> Ints:
    """Each row's strongest output, from (rows, outputs)."""
    return outputs.argmax(axis=1)  # type: ignore[no-any-return]


def k_winners(outputs: Floats, k: int) -> Ints:
    """Each row's `k` strongest outputs, the strongest first."""
    if not isinstance(k, int | np.integer) or k < 1:
        raise SettingsError(f"k is {k!r}; it must be a whole number, 1 or more")
    return np.argsort(-outputs, axis=1, kind="stable")[:, :k]


def maxnet(outputs: Floats) -> Ints:
    """Winner-take-all by mutual inhibition, until one neuron stays positive."""
    activity = outputs.astype(np.float64) - outputs.min(axis=1, keepdims=True)
    # Equal rivals never part: they only fade together.
    while ((activity > 0) & (activity < activity.max(axis=1, keepdims=True))).any():
        others = activity.sum(axis=1, keepdims=True) - activity
        alive = (activity > 0).sum(axis=1, keepdims=True)
        activity = np.maximum(activity - others / np.maximum(alive, 2), 0)
        activity /= np.maximum(activity.max(axis=1, keepdims=True), np.finfo(float).tiny)
    return (activity > 0).argmax(axis=1)  # type: ignore[no-any-return]


def comparator_tree(outputs: Floats) -> Ints:
    """Winner-take-all as a knock-out tournament."""
    rows = np.arange(len(outputs))[:, None]
    alive = np.tile(np.arange(outputs.shape[1]), (len(outputs), 1))
    while alive.shape[1] > 1:
        paired = alive.shape[1] // 2 * 2
        left, right = alive[:, :paired:2], alive[:, 1:paired:2]
        alive = np.hstack(
            [np.where(outputs[rows, left] >= outputs[rows, right], left, right), alive[:, paired:]]
        )
    return alive[:, 0]
