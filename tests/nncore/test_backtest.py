"""No look-ahead, and the days that a backtest walks through."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster
from nightcast.forecaster import DataWarning
from nncore.dataset import Dataset
from nncore.metrics import pinball
from nncore.settings import KINDS, Settings
from nncore.stages import synthesise
from nncore.table import QUANTILE_COLUMNS
from tests.support.series import OF_KIND, days_of, forecast, long, prices, promoted, sales

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def scrambled(frame, after, rng):
    """Other values after a date, wild ones among them."""
    later = (frame.index > after)[:, None] & np.ones(frame.shape, bool)
    return frame.mask(later, frame * rng.lognormal(0, 2, frame.shape) + rng.normal(0, 50, frame.shape))


def random_job(kind, rng):
    """Series of different ages with gaps, and inputs that tell something, so that synthesis keeps them."""
    series = OF_KIND[kind](3, int(rng.integers(450, 900)), rng.integers(1000))
    surprise = series.iloc[:, 0].diff(7 if kind == "flow" else 1)
    hint = surprise + rng.normal(0, surprise.std(), len(series))
    drivers = pd.DataFrame({"leader": hint.shift(-1).fillna(0).cumsum(), "noise": rng.normal(size=len(hint))})
    known = pd.DataFrame({"plan": hint})
    series.iloc[: rng.integers(200), 1] = np.nan
    series.iloc[rng.integers(len(series) - 100, size=10), 2] = np.nan
    return series, drivers, known


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_later_values_change_no_earlier_forecast(kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    series, drivers, known = random_job(kind, rng)
    horizon = int(rng.integers(1, 8))
    start = len(series) - int(rng.integers(50, 70))
    trained, day = series.index[[start, start + horizon * int(rng.integers(0, 40 // horizon))]]
    forecaster = Forecaster(horizon, kind=kind if seed else "auto", seed=seed, country="GB")

    def forecasts(series, drivers, known):
        table = forecaster.backtest(series, trained, 20 if seed == 2 else None, drivers, known).table
        return table[table["origin"] <= day].reset_index(drop=True), table

    before, all_before = forecasts(series, drivers, known)
    last_forecast_day = before["date"].max()
    after, all_after = forecasts(
        scrambled(series, day, rng), scrambled(drivers, day, rng), scrambled(known, last_forecast_day, rng)
    )
    assert before["origin"].max() == day
    pd.testing.assert_frame_equal(before, after, rtol=1e-5)
    assert not np.allclose(all_before["q50"], all_after["q50"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_as_of_a_date_is_that_of_the_data_that_ended_then(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    series, drivers, known = random_job(kind, rng)
    day, settings = series.index[-60], Settings(horizon=3)

    def synthesised(series, drivers):
        data = Dataset.from_tables(long(series), long(drivers), long(known)).until(day.date())
        model = synthesise(data, settings)
        return model.record, model.predict(data)

    record, table = synthesised(series[:day], drivers[:day])
    other_record, other_table = synthesised(scrambled(series, day, rng), scrambled(drivers, day, rng))
    assert {found.group for found in record.inputs if found.kept} & {"driver leader", "known plan"}
    assert record == other_record
    pd.testing.assert_frame_equal(table, other_table, check_exact=True)


@pytest.mark.parametrize("kind", KINDS)
def test_the_days_of_verification_choose_nothing(kind):
    series = OF_KIND[kind](3, 700)
    record = Forecaster(2).fit(series).model.record
    changed = series.copy()
    unseen = changed.index >= record.verification.first_date
    changed[unseen] = changed[unseen].to_numpy()[::-1]
    other = Forecaster(2).fit(changed).model.record
    assert other.verification != record.verification
    assert replace(other, verification=record.verification, patterns=record.patterns) == record


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_forecasts_are_those_that_the_day_would_have_given(kind):
    series = OF_KIND[kind](2)
    table = Forecaster(4).backtest(series, "2024-05-15").table
    first = table[table["origin"] == "2024-05-15"].reset_index(drop=True)
    pd.testing.assert_frame_equal(first, forecast(series[:"2024-05-15"], 4), rtol=1e-4)


def test_origins_are_the_date_and_every_horizonth_day_after_it():
    series = prices()
    result = Forecaster(4).backtest(series, "2024-06-15")  # a Saturday
    table = result.table
    origins = list(table["origin"].dt.strftime("%m-%d"))
    assert origins == ["06-14"] * 4 + ["06-20"] * 4 + ["06-26"] * 2
    assert list(table["step"]) == [1, 2, 3, 4, 1, 2, 3, 4, 1, 2]
    assert list(table["date"]) == list(series.index[-10:])
    np.testing.assert_array_equal(result.actual, series["share0"].iloc[-10:])


def test_a_missing_day_is_forecast_and_not_scored():
    result = Forecaster(3).backtest(sales().drop(pd.Timestamp("2024-06-26")), "2024-06-24")
    assert days_of(result.table) == ["2024-06-25", "2024-06-26", "2024-06-27", "2024-06-28"]
    assert list(np.isnan(result.actual)) == [False, True, False, False]
    assert result.verification.days == 3


def test_refits_change_only_the_forecasts_after_them():
    series, flags = promoted()
    once, refitted = (
        Forecaster(5).backtest(series, "2024-05-01", every, known=flags).table for every in (None, 10)
    )
    early = once["origin"] < "2024-05-11"
    pd.testing.assert_frame_equal(once[early], refitted[early], rtol=1e-4)
    assert (once["q50"] != refitted["q50"])[~early].all()


def test_a_series_that_began_after_training_is_named():
    series = sales(2)
    series.loc[:"2024-05-10", "shop1"] = np.nan
    with pytest.warns(DataWarning, match="shop1: no values up to 2024-05-01"):
        assert set(Forecaster().backtest(series, "2024-05-01").table["series"]) == {"shop0"}


def test_gaps_in_the_cash_machines_cost_under_three_percent(real_data):
    from benchmarks.datasets import nn5

    filled, gapped = nn5(real_data), nn5(real_data, gaps=True)
    losses = []
    for case in (filled, gapped):
        table = Forecaster(case.horizon).backtest(case.series, case.train_until).table
        scored = table.merge(gapped.series, on=["series", "date"])
        assert scored["series"].nunique() == 111
        losses.append(pinball(scored["value"].to_numpy(), scored[QUANTILE_COLUMNS].to_numpy()).mean())
    assert losses[1] < 1.03 * losses[0]
