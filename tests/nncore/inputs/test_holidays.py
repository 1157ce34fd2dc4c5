"""No country is given: the job's own days off name its calendar."""

from datetime import date

import holidays
import numpy as np
import pandas as pd
import pytest

from benchmarks.world_calendars import numbered
from nightcast import Forecaster
from nncore.dataset import Dataset
from nncore.inputs.recipe import Recipe
from nncore.rows import sliding_rows
from tests.support.series import long


def riders(first, last, country=None, region=None, own=()):
    """A day off, a Saturday and a Sunday have 40, 60 and 40% of a working day's riders."""
    days = pd.date_range(first, last)
    public = holidays.country_holidays(country, region) if country else ()
    is_off = np.array([day in public or day.strftime("%m-%d") in own for day in days])
    share = np.where(is_off, 0.4, np.array([1, 1, 1, 1, 1, 0.6, 0.4])[days.day_of_week])
    noise = np.random.default_rng(0).normal(1, 0.03, (len(days), 3))
    return pd.DataFrame(1000 * share[:, None] * noise, days, ["bus", "metro", "tram"])


def medians(history, horizon=28):
    return Forecaster(horizon).fit(history).predict().groupby("date")["q50"].mean()


@pytest.mark.parametrize(
    ("first", "last", "place", "off", "working"),
    [
        pytest.param("2023-01-01", "2023-11-15", ("US",), "2023-11-23", "2023-11-30", id="never seen"),
        pytest.param("2022-03-01", "2024-02-01", ("KR",), "2024-02-09", "2024-02-16", id="lunar"),
        pytest.param(
            "2011-09-01", "2013-05-10", ("US",), "2013-05-27", "2013-05-20", id="once on Whit Monday"
        ),
        pytest.param("2022-09-01", "2023-10-20", ("DE", "BY"), "2023-11-01", "2023-10-31", id="regional"),
    ],
)
def test_a_public_holiday_is_foreseen(first, last, place, off, working):
    forecast = medians(riders(first, last, *place))
    assert forecast[off] < 650 and forecast[working] > 900


def test_a_towns_own_holiday_is_learned_beside_its_countrys():
    forecast = medians(riders("2019-01-01", "2024-04-25", "FR", own=["05-16"]))
    assert forecast[["2024-05-01", "2024-05-16"]].max() < 650 and forecast["2024-05-15"] > 900


def test_a_job_that_keeps_no_holidays_is_given_none():
    forecast = medians(riders("2022-06-01", "2024-04-20"))
    np.testing.assert_allclose(forecast[forecast.index.day_of_week < 5], 1000, rtol=0.04)


def test_days_off_that_no_table_has_are_learned_from_earlier_years():
    forecast = medians(riders("1982-01-01", "1985-06-25", own=["02-07", "03-13", "07-11", "10-19"]))
    assert forecast["1985-07-11"] < 650 and forecast["1985-07-04"] > 900


@pytest.mark.parametrize("horizon", [28, 100, 365])
@pytest.mark.parametrize("cut", ["2021-05-30", "2022-04-10", "2022-12-23"])
def test_no_later_day_helps_to_choose_the_calendar(horizon, cut):
    data, cut = (
        Dataset.from_tables(long(riders("2021-01-01", "2023-12-31", "ES", "CT"))),
        date.fromisoformat(cut),
    )
    rows, earlier = sliding_rows(data.series, horizon, 20_000, np.random.default_rng(0)), data.until(cut)
    rows = rows[(rows.origin <= earlier.last_day) & (rows.origin > earlier.last_day - 10)]
    whole, known = (Recipe.of("flow").sheet(given, rows) for given in (data, earlier))
    for column, values in whole.columns.items():
        np.testing.assert_allclose(values, known.columns[column], atol=5e-3, err_msg=column.key)


def test_each_day_of_a_long_holiday_keeps_its_number_from_year_to_year():
    days = [date(2023, 1, 22), date(2023, 1, 23), date(2024, 2, 10), date(2024, 2, 11)]
    names = dict.fromkeys(days, "New Year") | {date(2023, 5, 1): "Labour Day"}
    assert [number for _, number in numbered(names)] == [0, 1, 2, 0, 1]
