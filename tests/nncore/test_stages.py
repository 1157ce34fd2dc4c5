"""What the default synthesis finds and claims, on series whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nightcast import Forecaster
from nncore.metrics import pinball
from nncore.settings import KINDS
from nncore.table import LEVELS, QUANTILE_COLUMNS
from tests.support.series import OF_KIND, WEEK, assert_sound, forecast, prices, sales, weekdays

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(scope="module")
def random_walks():
    return [Forecaster(1 + 4 * (seed % 2)).fit(prices(3, 1000, seed)).model for seed in range(20)]


def test_no_skill_is_claimed_on_random_walks(random_walks):
    """Each test is at 5%, so four claims in twenty would be a 1.6% event."""
    found = [model.record.verification for model in random_walks]
    assert sum(verification.has_skill for verification in found) <= 3
    assert sum(verification.has_direction_skill for verification in found) <= 3
    assert np.mean([verification.skill for verification in found]) < 0.002


def test_a_net_worse_than_its_baseline_is_not_served(random_walks):
    losers = [model for model in random_walks if model.record.verification.skill < 0]
    assert losers
    assert [model.served for model in losers] == [model.record.verification.baseline for model in losers]


def test_skill_is_against_the_strongest_baseline_and_has_bounds(random_walks):
    for found in (model.record.verification for model in random_walks):
        losses = {name: scores.pinball for name, scores in found.scores.items()}
        assert losses[found.baseline] == min(losses[name] for name in losses if name != "net")
        assert found.skill == pytest.approx(1 - losses["net"] / losses[found.baseline], abs=1e-6)
        assert found.skill_low < found.skill < found.skill_high


def test_the_served_baseline_makes_the_forecast():
    fitted = (Forecaster().fit(prices(seed=seed)) for seed in range(20))
    forecaster = next(found for found in fitted if found.model.served != "net")
    pd.testing.assert_frame_equal(
        forecaster.predict(), forecaster.model.predict(forecaster.data, baseline=True)
    )


def test_a_planted_nonlinear_signal_is_found():
    """The next return follows the product of the last two signs, which no linear model can see."""
    rng = np.random.default_rng(0)
    returns = rng.normal(0, 0.01, (2000, 6))
    for day in range(2, len(returns)):
        returns[day] += 0.012 * np.sign(returns[day - 1] * returns[day - 2])
    closes = pd.DataFrame(100 * np.exp((returns - returns.mean(axis=0)).cumsum(axis=0)), weekdays(2000))
    result = Forecaster(kind="price").backtest(closes, closes.index[-300])
    found = result.verification
    assert result.model.served == "net" and found.has_skill and found.has_direction_skill
    assert found.skill > 0.1 and found.scores["net"].direction > 0.75


def test_intervals_follow_changing_volatility():
    rng = np.random.default_rng(0)
    days = weekdays(1500)
    calm = np.repeat(rng.choice([0.004, 0.025], (50, 1)), 30, axis=0)
    closes = pd.DataFrame(100 * np.exp((calm * rng.normal(size=(1500, 8))).cumsum(axis=0)), days)
    result = Forecaster().backtest(closes, days[-400])
    table = result.table
    width = (
        (table["q90"] / table["q10"] - 1)
        .groupby(pd.Series(calm[:, 0], days)[table["date"]].to_numpy())
        .median()
    )
    assert width[0.025] > 3 * width[0.004]
    assert result.verification.direction_p_value > 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_seed_gives_the_same_forecast_in_any_order(kind):
    series = OF_KIND[kind](3)
    first = Forecaster(3, seed=7).fit(series)
    pd.testing.assert_frame_equal(
        first.predict(), forecast(series.iloc[::-1, ::-1], 3, seed=7), check_exact=True
    )
    assert first.model.record != Forecaster(3, seed=8).fit(series).model.record


@pytest.mark.parametrize("horizon", [1, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_auto_names_the_kind(kind, horizon):
    record = Forecaster(horizon).fit(OF_KIND[kind](3, 800)).model.record
    assert record.kind == kind


@pytest.mark.parametrize("day", range(-126, -118))
def test_one_wild_close_is_not_taken_for_a_weekly_pattern(day):
    series = OF_KIND["price"](1, 800)
    series.iloc[day] *= 100
    assert Forecaster(1).fit(series).model.record.kind_losses


def test_auto_compares_the_kinds_unless_the_week_gives_a_flow_away():
    weekly = sales(3, 800)
    plain = weekly / weekly.groupby(weekly.index.day_of_week).transform("mean")
    assert Forecaster(3).fit(weekly).model.record.kind_losses == {}
    losses = Forecaster(3).fit(plain + plain.rolling(20, 1).sum()).model.record.kind_losses
    assert losses.keys() == set(KINDS) and min(losses.values()) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_hold_what_they_promise(kind):
    series = OF_KIND[kind](10, 1000)
    result = Forecaster(2).backtest(series, series.index[-300])
    assert_sound(result.table)
    below = (result.actual[:, None] <= result.table[QUANTILE_COLUMNS].to_numpy()).mean(axis=0)
    np.testing.assert_allclose(below, LEVELS, atol=0.05)
    np.testing.assert_allclose(below[[0, -1]], [0.01, 0.99], atol=0.008)


def test_heavy_tails_are_kept():
    returns = 0.01 * np.random.default_rng(0).standard_t(2.5, (2000, 10))
    table = forecast(pd.DataFrame(100 * np.exp(returns.cumsum(axis=0)), weekdays(2000)), kind="price")
    reach = (np.log(table["q99"] / table["q01"]) / np.log(table["q80"] / table["q20"])).mean()
    assert reach == pytest.approx(stats.t.ppf(0.99, 2.5) / stats.t.ppf(0.8, 2.5), rel=0.2)


def test_a_random_walk_widens_with_the_root_of_the_step():
    table = forecast(prices(10, 1500), 16, kind="price")
    width = np.log(table["q90"] / table["q10"]).groupby(table["step"]).mean()
    np.testing.assert_allclose(width[[1, 4, 16]], 2 * 1.2816 * 0.01 * np.array([1, 2, 4]), rtol=0.2)


def test_the_week_of_a_shop_is_forecast_in_its_units():
    table = forecast(sales(length=800), 14)
    np.testing.assert_allclose(table["q50"], 100 * WEEK[table["date"].dt.day_of_week], rtol=0.12)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
@pytest.mark.parametrize("kind", KINDS)
def test_the_unit_hardly_matters(kind, unit):
    series = OF_KIND[kind](3)
    plain, scaled = forecast(series, 2, kind=kind), forecast(series * unit, 2, kind=kind)
    for column in ("q10", "q50", "q90"):
        assert (abs(scaled[column] / unit - plain[column]) < 0.15 * (plain["q90"] - plain["q10"])).all()


def test_rare_sales_are_never_forecast_below_zero():
    table = forecast(sales(level=0.15), 7)
    assert_sound(table)
    assert (table["q01"] >= 0).all() and (table["q50"] < 0.5).all() and (table["q99"] > 0.5).any()


def test_rare_and_busy_series_of_one_job_each_come_near_the_true_quantiles():
    rates = np.tile([0.03, 0.1, 0.3, 3, 50], 3)
    days = pd.date_range("2020-01-01", periods=1000)
    series = pd.DataFrame(np.random.default_rng(0).poisson(rates, (1000, 15)), days).add_prefix("item ")
    result = Forecaster(14).backtest(series, days[-281])
    rate = rates[result.table["series"].str.removeprefix("item ").astype(int)]
    truth = stats.poisson.ppf(LEVELS, rate[:, None])
    ours, best = (
        pd.Series(pinball(result.actual, quantiles)).groupby(rate).mean()
        for quantiles in (result.table[QUANTILE_COLUMNS].to_numpy(), truth)
    )
    assert (ours < 1.15 * best).all()
    assert (result.table["q99"] < 2 * truth[:, -1] + 3).all()


def test_a_season_seen_once_is_partly_expected_again():
    """Too few of the job's own days show the season's return for its links to learn that."""
    series = sales(3, 385, level=400)
    days = pd.date_range(series.index[0], periods=385 + 28)
    season = 1 + 0.5 * np.exp(-((((np.arange(len(days)) - 50 + 182) % 365 - 182) / 15) ** 2))
    table = forecast(series.mul(season[:385], axis=0), 28, kind="flow").query("series == 'shop0'")
    rise = (table["q50"] / (400 * WEEK[table["date"].dt.day_of_week])).to_numpy()
    assert 1.04 < rise[-7:].mean() < season[-7:].mean()


@pytest.mark.parametrize("kind", ["auto", *KINDS])
def test_a_launch_after_months_of_zeros_is_forecast(kind):
    series = sales(2)
    series.iloc[:200, 0] = 0
    table = forecast(series, 7, kind=kind)
    assert_sound(table)
    assert 50 < table.query("series == 'shop0'")["q50"].mean() < 200


def test_one_negative_close_does_not_spoil_a_price():
    """As WTI in April 2020."""
    series = prices(length=800)
    series.iloc[-40] = -37.0
    row, last = forecast(series, kind="price").iloc[0], series.iloc[-1, 0]
    assert row["q50"] == pytest.approx(last, rel=0.01)
    assert 0.8 * last < row["q10"] < row["q90"] < 1.2 * last


def test_a_long_horizon_stays_sound():
    table = forecast(sales(length=800), 365)
    assert_sound(table)
    assert list(table["step"]) == list(range(1, 366)) and table["q50"].between(25, 250).all()


def test_the_audit_adds_garch_and_the_recursive_error_and_changes_no_forecast():
    series = prices(length=400)
    audited = Forecaster().fit(series, audit=True)
    scores = audited.model.record.verification.scores
    assert scores["GJR-GARCH"].pinball == pytest.approx(scores["no change"].pinball, rel=0.1)
    assert scores["no change"].nmse_recursive > scores["no change"].nmse_one_step
    assert scores["net"].nmse_recursive > scores["net"].nmse_one_step
    pd.testing.assert_frame_equal(audited.predict(), forecast(series), check_exact=True)
