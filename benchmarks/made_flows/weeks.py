"""A generated flow's weekdays and holidays."""

import numpy as np

from benchmarks.made_flows.dice import Dice
from nncore.almanac import Almanac, almanac
from nncore.arrays import Floats, to_day
from nncore.inputs.festive import is_year_end
from nncore.inputs.world_calendars import shipped_calendars

_OWN_DAYS = {1225: 0.8, 101: 0.7, 1224: 0.4, 1231: 0.4}  # dates unlike any Sunday, with the chance of that


def weekday_profile(dice: Dice) -> Floats:
    """(series, 7)"""
    rng = dice.rng
    weekend = np.array([0, 0, 0, 0, 0, -rng.uniform(0.5, 1), -1]) * (1 if dice.happens(0.85) else -0.5)
    common = weekend if dice.happens(0.55) else 0.4 * rng.normal(size=7)
    own = rng.normal(size=(dice.count, 7)) * dice.between(0.03, 0.25)
    strength = dice.between(0.1, 1.1) if dice.happens(0.8) else dice.between(0.01, 0.1)
    return (common + own) * strength * dice.each(dice.variety)


def week(dice: Dice, profile: Floats) -> Floats:
    total = profile[:, dice.weekday]
    if dice.happens(0.75):
        facts = almanac(to_day(dice.days[0]), to_day(dice.days[-1]))
        deeper = (
            dice.between(0.01, 0.3) * dice.happens(0.5) * dice.each(2) * (1 if dice.happens(0.8) else -0.5)
        )
        closed = dice.between(0.3, 4) * dice.happens(0.06)
        total += _days_off(dice, facts) * (profile[:, [6]] - total - deeper - closed)
        for date, chance in _OWN_DAYS.items():
            total += (facts.date == date) * dice.happens(chance) * dice.rng.normal(-0.35, 0.35) * dice.each()
    drift = dice.between(0.02, 0.25) * dice.mixed(dice.wander(30, 400))
    by_season = dice.rng.uniform(-0.25, 0.25) * dice.happens(0.5) * dice.yearly(30, 30)(1)
    return total * (1 + drift + by_season)


def _days_off(dice: Dice, facts: Almanac) -> Floats:
    """How far each day is like a Sunday: holidays, their bridges, the year's end and an Easter week."""
    rng, uniform = dice.rng, dice.rng.uniform
    off = _public_holidays(dice) * uniform(0.7, 1.15)
    for _ in range(rng.integers(1, 4) * dice.happens(0.5)):  # a town's or a firm's own
        off = np.maximum(off, (facts.date == rng.choice(facts.date)) * uniform(0.5, 1.1))
    after = np.roll(off, 1) * np.where(dice.weekday == 4, uniform(0, 0.6), uniform(0, 0.12))
    before = np.roll(off, -1) * np.where(dice.weekday == 0, uniform(0, 0.5), uniform(0, 0.12))
    year_end = is_year_end(facts) * uniform(0, 0.6)
    monday = -6 if dice.happens(0.6) else 1
    easter = ((facts.from_easter - monday) // 7 == 0) * uniform(0, 0.45) * dice.happens(0.4)
    once = (rng.random(len(off)) < dice.between(0.001, 0.008)) * dice.happens(0.4) * uniform(0.4, 1)
    return np.asarray(np.max([off, after, before, year_end, easter, once], axis=0))


def _public_holidays(dice: Dice) -> Floats:
    """Of any calendar, or now and then of one that is in no table. Some are kept only by a few."""
    rng, world, length = dice.rng, shipped_calendars(), len(dice.days)
    first = to_day(dice.days[0]) + 7 * int(rng.integers(1, 52)) * dice.happens(0.05)
    span = world.between(first, first + length)
    own = world.calendar[span] == rng.choice(len(world.prior), p=world.prior)
    count = world.holiday[span].max() + 1
    is_kept = rng.random(count) < rng.uniform(0.5, 1.1)
    depth = np.where(is_kept, rng.normal(1, 0.08, count), rng.uniform(0, 0.6, count))
    return np.bincount(world.day[span][own] - first, depth[world.holiday[span][own]], length)
