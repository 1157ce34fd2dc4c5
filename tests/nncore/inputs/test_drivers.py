import pandas as pd
import pytest

from nightcast import Forecaster
from tests.support.series import driven, prices

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def worth(forecaster):
    return {found.group: found for found in forecaster.model.record.inputs if found.is_driver}


def test_a_leading_driver_is_kept_with_its_worth_and_noise_is_dropped():
    series, drivers = driven()
    fitted = Forecaster().fit(series, drivers)
    leader, noise = worth(fitted)["driver leader"], worth(fitted)["driver noise"]
    assert leader.kept and not noise.kept and abs(noise.worth) < 0.02
    # Knowing the leader leaves a spread of 0.5 of the 1.12 there was.
    assert 0.35 < leader.worth < 0.65
    assert fitted.model.record.verification.has_direction_skill


def test_useless_drivers_are_nearly_always_dropped():
    fits = (
        Forecaster().fit(prices(seed=seed), prices(5, seed=seed + 100).add_prefix("x")) for seed in range(6)
    )
    kept = [found.kept for fitted in fits for found in worth(fitted).values()]
    assert len(kept) == 30 and sum(kept) <= 4


def test_a_move_on_the_forecast_day_itself_cannot_be_used():
    series, drivers = driven(delay=0)
    result = Forecaster().backtest(series, "2023-12-31", drivers=drivers)
    assert result.verification.skill < 0.03


def test_values_of_a_driver_after_the_origin_are_ignored():
    series, drivers = driven()
    exact, longer = (
        Forecaster(3).fit(series.iloc[:-5], given).predict() for given in (drivers.iloc[:-5], drivers)
    )
    pd.testing.assert_frame_equal(exact, longer, rtol=1e-6)


def test_the_origin_days_move_reaches_the_forecast():
    series, drivers = driven()
    drivers.iloc[-1] = drivers.iloc[-2] * 1.02
    row = Forecaster().fit(series, drivers).predict().iloc[0]
    assert row["q50"] / series.iloc[-1, 0] == pytest.approx(1.02, abs=0.008) and row["p_up"] > 0.9


@pytest.mark.parametrize(("delay", "useful"), [(1, False), (2, True)])
def test_a_driver_that_arrives_a_day_late_is_trained_a_day_late(delay, useful):
    series, drivers = driven(delay=delay)
    fitted = Forecaster().fit(series, drivers.iloc[:-1])
    assert (worth(fitted)["driver leader"].worth > 0.1) == useful
    assert (fitted.model.record.verification.skill > 0.1) == useful


def test_a_driver_may_be_younger_and_keep_another_calendar():
    series, drivers = driven()
    daily = drivers.iloc[200:].resample("D").ffill()
    assert worth(Forecaster().fit(series, daily))["driver leader"].kept
