"""The parts of a generated flow that no calendar foretells."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from benchmarks.made_flows.dice import Dice
from nncore.arrays import Floats


def level(dice: Dice) -> Floats:
    rng, length = dice.rng, len(dice.days)
    total = dice.mixed(dice.wander(100, 1500, tails=4)) * dice.size(0.05, 4, most=0.5)
    total += dice.mixed(dice.wander(4, 50, tails=6)) * dice.size(0.05, 1.3)
    if dice.happens(0.5):
        size = dice.size(2, 12, most=0.8) if dice.happens(0.06) else dice.size(0.2, 3, most=0.3)
        total += dice.mixed(lambda count: rng.normal(size=(count, 1))) * size * np.arange(length) / 365
    if dice.happens(0.15):  # a trend that turns
        total += dice.mixed(dice.wander(50, 400)).cumsum(axis=1) / 365 * dice.size(0.5, 6, most=0.6)
    if dice.happens(0.35):
        rate = 1 / dice.between(150, 900)
        steps = dice.mixed(
            lambda count: rng.normal(size=(count, length)) * (rng.random((count, length)) < rate), 0.5
        )
        total += steps.cumsum(axis=1) * dice.size(1, 6, most=0.5)
    if dice.happens(0.25):  # works, campaigns and closures, after which the old level is back
        inside = dice.mixed(dice.wander(5, 60), 0.5) > rng.uniform(1.2, 2.2)
        total += gaussian_filter1d(inside * 1.0, 1) * dice.sign() * dice.size(1.5, 8, most=0.7)
    return total


def scatter(dice: Dice, profile: Floats) -> Floats:
    rng = dice.rng
    by_weekday = rng.normal(size=7) * rng.uniform(0, 0.2) - profile.mean(axis=0) * rng.random()
    by_season = dice.yearly(25, 50)(1) * dice.between(0.03, 0.35)
    by_spell = dice.mixed(dice.wander(10, 200)) * dice.between(0.05, 0.45)
    size = dice.noise * dice.each() * np.exp(by_spell + by_season + by_weekday[dice.weekday])
    draws = dice.mixed(dice.wander(0.2, 2, tails=dice.between(3, 30)), rng.uniform(0.3, 1)).clip(-8, 8)
    skewed = draws + rng.uniform(-0.15, 0.15) * (draws * draws.clip(-3, 3) - 1)
    # Counts bring noise of their own.
    return np.asarray(skewed * size * (dice.between(0.2, 1) if dice.is_count else 1))


def shocks(dice: Dice) -> Floats:
    """Spikes and outages, some of which fade over days."""
    total = np.zeros(dice.shape)
    for sign, chance in ((1, 0.3), (-1, 0.4)):
        if dice.happens(chance):
            shape = 1 if dice.happens(0.5) else dice.count, len(dice.days)
            hits = (dice.rng.random(shape) < dice.between(0.002, 0.03)) * dice.rng.exponential(size=shape)
            fading = dice.rng.uniform(0, 0.8) * dice.happens(0.6)
            total += sign * lfilter([1], [1, -fading], hits) * dice.size(2, 10, most=0.9)
    return total
