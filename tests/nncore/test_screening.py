"""One bad series never stops the rest, and never passes unseen."""

import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster
from nightcast.forecaster import DataWarning
from nncore.dataset import Dataset
from nncore.errors import DataError
from nncore.screening import MAX_INPUTS, screen
from nncore.settings import Settings
from tests.support.series import forecast, long, prices, sales

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

GOOD = prices(2)
OTHER = prices(length=2000, seed=1)["share0"]


def with_last_day(series, day):
    return series.rename({series.index[-1]: pd.Timestamp(day)})


FAULTS = {
    "too little history: 5 values": OTHER.iloc[-5:],
    "constant: every value is 7": OTHER * 0 + 7,
    "beyond the limit": OTHER * 1e30,
    "differ by less than": OTHER * 1e-30,
    "neither daily nor weekly: .* 14 days apart": OTHER.iloc[9::10],
    "neither daily nor weekly: .* 28 days apart": OTHER.resample("MS").last(),
    "stale: its last value is from 2024-06-14, 10 of its days": OTHER[:"2024-06-14"],
    "leap from 2024-06-27 to 2042-06-28": with_last_day(OTHER, "2042-06-28"),
    "leap from 2024-06-27 to 2024-08-28": with_last_day(OTHER, "2024-08-28"),
    "is not a number": OTHER.astype(object).mask(OTHER.index == "2024-01-03", "12x4"),
}


def problems(series, drivers=None, known=None, **settings):
    tables = (None if frame is None else long(frame) for frame in (series, drivers, known))
    return screen(Dataset.from_tables(*tables), Settings(**settings))[1]


@pytest.mark.parametrize("reason", FAULTS)
def test_a_bad_series_is_named_and_leaves_the_others_as_they_were(reason):
    forecaster = Forecaster()
    with pytest.warns(DataWarning, match=f"bad: .*{reason}"):
        forecaster.fit(pd.concat([GOOD, FAULTS[reason].rename("bad")], axis=1, sort=True))
    assert list(forecaster.problems) == ["bad"]
    pd.testing.assert_frame_equal(forecaster.predict(), forecast(GOOD), check_exact=True)


@pytest.mark.parametrize(
    ("series", "settings", "message"),
    [
        (GOOD.iloc[:59], {}, "has 59 values, and a horizon of 1 needs at least 60"),
        (GOOD, {"horizon": 300}, "a horizon of 300 needs at least 600"),
        (GOOD * 0, {}, "nothing can be forecast. share0: constant"),
        (-GOOD, {"kind": "price"}, "use the kind balance"),
        (with_last_day(GOOD, "2025-06-28"), {}, "correct the date"),
    ],
)
def test_a_job_without_a_usable_series_says_why(series, settings, message):
    with pytest.raises(DataError, match=message):
        problems(series, **settings)


def test_the_shortest_history_allowed_is_enough():
    assert len(forecast(sales(length=60), 30)) == 30


def test_a_fitted_model_forecasts_from_less_history_than_training_takes():
    model = Forecaster().fit(GOOD).model
    data, found = screen(model.dataset(long(GOOD.iloc[-14:])), model.settings, training=False)
    assert found == {}
    np.testing.assert_allclose(model.predict(data)["q50"], GOOD.iloc[-1], rtol=0.01)


def test_a_holiday_week_is_not_stale():
    frame = GOOD.copy()
    frame.iloc[-5:, 0] = np.nan
    assert problems(frame) == {}


def test_series_that_come_back_from_a_break_are_not_mistyped():
    frame = GOOD.copy()
    frame.iloc[-50:-1, 0] = np.nan
    assert problems(frame) == problems(frame[["share0"]]) == {}


def test_a_stale_driver_is_named():
    assert "stale driver" in problems(GOOD, drivers=OTHER[:"2024-03-01"].to_frame("oil"))["oil"]


def test_a_known_input_must_reach_the_last_forecast_day():
    plan = pd.DataFrame({"plan": np.arange(900.0)}, pd.date_range(end="2024-07-04", periods=900))
    assert problems(GOOD, known=plan, horizon=4) == {}
    assert "ends on 2024-07-04" in problems(GOOD, known=plan, horizon=5)["plan"]


def test_a_known_input_out_of_range_is_named_and_not_used():
    with pytest.warns(DataWarning, match="plan: a value is beyond the limit"):
        table = forecast(GOOD, known=(OTHER * 1e30).rename("plan"))
    pd.testing.assert_frame_equal(table, forecast(GOOD))


def test_too_many_inputs_are_refused():
    with pytest.raises(DataError, match=f"limit of {MAX_INPUTS}"):
        problems(GOOD, drivers=prices(MAX_INPUTS + 1, 20))
