"""Seeded series of each kind, as wide frames."""

import numpy as np
import pandas as pd

from nightcast import Forecaster
from nncore.table import QUANTILE_COLUMNS

END = "2024-06-28"  # a Friday
WEEK = np.array([0.8, 0.85, 0.9, 1.0, 1.4, 1.6, 0.5])


def _frame(values, days, prefix):
    return pd.DataFrame(values, days, [f"{prefix}{number}" for number in range(values.shape[1])])


def weekdays(length):
    return pd.bdate_range(end=END, periods=length)


def prices(count=1, length=500, seed=0):
    """Random walks: nothing in them can be predicted."""
    returns = np.random.default_rng(seed).normal(0, 0.01, (length, count))
    return _frame(100 * np.exp(returns.cumsum(axis=0)), weekdays(length), "share")


def sales(count=1, length=500, seed=0, level=100):
    days = pd.date_range(end=END, periods=length)
    expected = level * np.outer(WEEK[days.day_of_week], np.arange(1, count + 1))
    return _frame(np.random.default_rng(seed).poisson(expected).astype(float), days, "shop")


def balances(count=1, length=500, seed=0):
    """Random walks around zero."""
    walks = np.random.default_rng(seed).normal(0, 1000, (length, count)).cumsum(axis=0)
    return _frame(walks - walks.mean(axis=0), weekdays(length), "account")


OF_KIND = {"price": prices, "flow": sales, "balance": balances}


def driven(length=800, seed=0, delay=1):
    """A share that follows the driver `leader` `delay` days later, and the drivers."""
    drivers = prices(2, length, seed + 1000).set_axis(["leader", "noise"], axis=1)
    lead = np.log(drivers["leader"]).shift(delay).bfill()
    return (prices(1, length, seed) ** 0.5).mul(np.exp(lead - lead.iloc[0]), axis=0), drivers


def promoted(count=1, length=600, seed=0, ahead=30):
    """Sales that double on each shop's own random days, and those days' flags, which run `ahead`."""
    plain = sales(count, length, seed)
    days = pd.date_range(plain.index[0], periods=length + ahead)
    flags = _frame((np.random.default_rng(seed).random((len(days), count)) < 0.15) * 1.0, days, "shop")
    return plain * (1 + flags.iloc[:length]), flags


def long(wide, names=("series", "date", "value")):
    series, date, value = names
    table = wide.rename_axis(index=date).reset_index().melt(date, var_name=series, value_name=value)
    return table[list(names)].dropna().reset_index(drop=True)


def forecast(frame, horizon=1, drivers=None, known=None, **settings):
    return Forecaster(horizon, **settings).fit(frame, drivers, known).predict()


def days_of(table, name=None):
    rows = table if name is None else table[table["series"] == name]
    return list(rows["date"].dt.strftime("%Y-%m-%d"))


def assert_sound(table):
    quantiles = table[QUANTILE_COLUMNS].to_numpy()
    assert np.isfinite(quantiles).all() and (np.diff(quantiles) >= 0).all()
    assert table["p_up"].between(0, 1).all()
    slack = 1e-9 * np.abs(table["mean"])
    assert table["mean"].between(table["q01"] - slack, table["q99"] + slack).all()
