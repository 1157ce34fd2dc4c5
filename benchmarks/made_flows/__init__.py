"""Generated panels of daily flows, as varied as real ones, to train the starting net."""

import numpy as np
import pandas as pd

from benchmarks.made_flows.chance import level, scatter, shocks
from benchmarks.made_flows.dice import Dice
from benchmarks.made_flows.seasons import season
from benchmarks.made_flows.weeks import week, weekday_profile
from nncore.arrays import Floats


def made_flows(rng: np.random.Generator) -> pd.DataFrame:
    """A wide frame, with NaN where a day has no value."""
    dice = Dice(rng)
    profile = weekday_profile(dice)
    parts = level(dice) + season(dice, profile) + week(dice, profile) + scatter(dice, profile) + shocks(dice)
    values = _in_units(dice, parts - parts.mean(axis=1, keepdims=True))
    if dice.count > 2 and dice.happens(0.2):
        values[-1] = values[:-1].sum(axis=0)
    return _with_gaps(dice, pd.DataFrame(values.T, dice.days).add_prefix("flow "))


def _in_units(dice: Dice, logarithms: Floats) -> Floats:
    """Amounts, counts down to mostly zeros, or a net flow of either sign."""
    amounts = np.exp(logarithms.clip(-5, 4))
    if not dice.is_count:
        return logarithms if dice.happens(0.05) else amounts
    usual = dice.between(0.03, 2) if dice.happens(0.3) else dice.between(0.1, 3) / dice.noise**2
    orders = dice.rng.poisson(amounts * usual * dice.each(3))
    if dice.happens(0.5):  # an order may be for several
        return orders + dice.rng.poisson(dice.rng.gamma(orders, dice.between(0.2, 3) * dice.each()))
    return orders


def _with_gaps(dice: Dice, wide: pd.DataFrame) -> pd.DataFrame:
    if dice.happens(0.05):  # a late launch, and spells out of stock
        wide.iloc[: dice.rng.integers(len(wide) // 2), 0] = 0
        wide = wide.mask(dice.wander(10, 60)(dice.count).T > 1.6, 0)
    if dice.happens(0.1):
        wide = wide.mask(dice.rng.random(wide.shape) < dice.between(0.005, 0.2))
    if dice.happens(0.03):
        return wide.resample("W").mean().iloc[1:-1]
    if dice.happens(0.04):
        wide.loc[dice.weekday == 6] = 0
    open_days = dice.rng.choice([7, 6, 5], p=[0.86, 0.05, 0.09])
    return wide[dice.weekday < open_days]
