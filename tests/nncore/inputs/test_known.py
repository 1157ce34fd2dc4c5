import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster
from nightcast.forecaster import DataWarning
from nncore.errors import DataError
from tests.support.series import WEEK, forecast, long, promoted

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def assert_follows(table, flags):
    days = table["date"]
    flagged = flags.stack()[pd.MultiIndex.from_arrays([days, table["series"]])].to_numpy()
    size = 100 * (table["series"].str[-1].astype(int) + 1)
    assert flagged.any()
    np.testing.assert_allclose(table["q50"], size * WEEK[days.dt.day_of_week] * (1 + flagged), rtol=0.3)


def test_a_planned_promotion_raises_its_day():
    series, flags = promoted()
    assert_follows(forecast(series, 21, known=flags["shop0"].rename("promo")), flags)


def test_a_list_of_event_days_is_enough():
    series, flags = promoted()
    assert_follows(forecast(series, 21, known=flags.loc[flags["shop0"] == 1, "shop0"].rename("promo")), flags)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda flags: flags,
        lambda flags: flags.add_prefix("promo:"),
        lambda flags: long(flags, ("unique_id", "ds", "promo")),
        lambda flags: long(flags, ("unique_id", "ds", "promo")).assign(weather=lambda rows: rows.index % 11),
    ],
    ids=["wide", "prefixed", "long", "two columns"],
)
def test_each_series_may_have_its_own_promotions(shaped):
    series, flags = promoted(3)
    fitted = Forecaster(21).fit(series, known=shaped(flags))
    assert_follows(fitted.predict(), flags)
    assert sum(found.is_driver and found.worth > 0.1 for found in fitted.model.record.inputs) == 1


def test_a_plan_that_ends_too_soon_is_reported():
    series, flags = promoted(ahead=0)
    with pytest.warns(DataWarning, match="promo: this input ends on 2024-06-28"):
        table = forecast(series, 7, known=flags["shop0"].rename("promo"))
    np.testing.assert_allclose(table["q50"], 110 * WEEK[table["date"].dt.day_of_week], rtol=0.3)


def test_a_series_cannot_be_its_own_known_input():
    series, _ = promoted(2)
    with pytest.raises(DataError, match="told the answer"):
        Forecaster().backtest(series, "2024-01-31", known=series)
