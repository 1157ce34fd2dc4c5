"""The parts of a generated flow that come back each year or month."""

import numpy as np
from scipy.special import expit

from benchmarks.made_flows.dice import Dice
from nncore.arrays import Floats, Ints


def season(dice: Dice, profile: Floats) -> Floats:
    total = _curve(dice)
    if dice.happens(0.3):
        total += _weather(dice)
    if dice.happens(0.35):
        total += _vacations(dice, profile)
    if dice.happens(0.15):
        total += _waves(dice)
    if dice.happens(0.25):
        turns = dice.days.day.to_numpy() / 30.5 * dice.rng.choice([1, 1, 2]) - dice.rng.random()
        total += np.cos(2 * np.pi * turns) * dice.size(0.2, 1.5)
    return total


def _from_some_date(dice: Dice, day_of_year: Ints) -> Ints:
    return np.asarray((day_of_year - dice.rng.integers(366) + 183) % 366 - 183)


def _curve(dice: Dice) -> Floats:
    """It comes a little early or late, and stronger or weaker."""
    curve = np.zeros(dice.shape)
    if dice.happens(0.8):
        curve += dice.mixed(dice.yearly(18, 60)) * dice.size(0.2, 12, most=0.45)
    if dice.happens(0.4):
        curve += dice.mixed(dice.yearly(3, 10)) * dice.size(0.1, 1.5, most=0.2)
    for _ in range(dice.rng.integers(1, 3) * dice.happens(0.35)):  # a peak or a trough
        away = np.abs(_from_some_date(dice, dice.day_of_year)) / dice.between(6, 35)
        curve += np.exp(-(away ** dice.rng.uniform(1.5, 4))) * dice.sign() * dice.size(1, 10, most=0.6)
    delay = (dice.wander(150, 150)(1)[0] * dice.between(0.5, 14)).astype(int)
    curve = curve.take(np.arange(len(dice.days)) + delay, axis=1, mode="clip")
    return np.asarray(curve * (1 + dice.between(0.03, 0.45) * dice.mixed(dice.wander(200, 200))))


def _weather(dice: Dice) -> Floats:
    """Warmth, which heating, cooling or outdoor life follows with a bend, and rainy days."""
    rng = dice.rng
    warmth = np.cos(2 * np.pi * (dice.day_of_year / 365.25 - rng.random()))
    warmth = warmth + dice.wander(2, 8)(1) * dice.between(0.08, 0.45)
    above, below = (np.logaddexp(0, 4 * (side * warmth - rng.uniform(-0.5, 0.5))) / 4 for side in (1, -1))
    rain = np.maximum(dice.wander(0.3, 1.5)(1) - 0.5, 0) * dice.happens(0.3) * dice.size(1, 5, most=0.5)
    return np.asarray(
        (above + rng.uniform(-1, 0.8) * below) * dice.sign() * dice.size(1, 15, most=0.9) - rain
    )


def _vacations(dice: Dice, profile: Floats) -> Floats:
    """Stretches of each year with edges of their own, which may empty the working days alone."""
    rng, away = dice.rng, np.zeros(len(dice.days))
    day = dice.day_of_year - dice.weekday * dice.happens(0.4)  # some begin on a Monday
    for place in range(rng.integers(1, 5)):
        half = dice.between(10, 50) if place == 0 else dice.between(3, 20)
        since = _from_some_date(dice, day)
        begun, unfinished = (half + since) / dice.between(0.5, 12), (half - since) / dice.between(0.5, 8)
        away += expit(begun) * expit(unfinished) * rng.uniform(0.2, 1)
    strength = 1 + dice.between(0.03, 0.25) * dice.mixed(dice.wander(200, 200))
    quiet = (profile.max(axis=1, keepdims=True) - profile) / np.ptp(profile, axis=1, keepdims=True)
    by_weekday = 1 - rng.random() * quiet[:, dice.weekday]
    return np.asarray(away * strength * by_weekday * dice.sign(0.2) * dice.size(1.5, 25, most=0.6))


def _waves(dice: Dice) -> Floats:
    """Flu, pollen or a sport: about the same weeks each year, but never of the same size."""
    usual = dice.mixed(dice.yearly(12, 40), 0.5).clip(None, 2)
    this_time = dice.mixed(dice.wander(10, 100), 0.5) * dice.between(0.1, 0.5)
    return np.asarray(np.exp(usual + this_time) * dice.size(0.2, 2, most=0.2))
