"""Forecast dates are each series' next real days."""

from datetime import date

import exchange_calendars
import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster
from nncore.calendars import Calendar
from nncore.dataset import Dataset
from nncore.rows import future_rows
from storage.countries import country_holidays
from tests.support.series import assert_sound, days_of, forecast, long, prices, sales

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def next_days(days, horizon, **more):
    data = Dataset.from_tables(pd.DataFrame({"series": "a", "date": days, "value": 1.0}), **more)
    return [str(day) for day in future_rows(data, horizon).day.astype("datetime64[D]")]


@pytest.mark.parametrize(
    ("open_days", "expected"),
    [
        ("Mon Tue Wed Thu Fri Sat Sun", [29, 30, 31]),
        ("Mon Tue Wed Thu Fri", [29, 1, 2]),
        ("Tue Wed Thu Fri Sat", [29, 30, 2]),
        ("Sun Mon Tue Wed Thu", [31, 1, 2]),
        ("Mon Thu", [1, 4, 8]),
        ("Thu", [4, 11, 18]),
    ],
)
def test_the_weekly_pattern_goes_on(open_days, expected):
    days = pd.bdate_range("2023-01-01", "2024-03-28", freq="C", weekmask=open_days)
    assert [int(day[-2:]) for day in next_days(days, 3)] == expected


def test_a_shop_that_now_opens_on_sundays_is_forecast_for_them():
    days = pd.date_range("2021-01-01", "2024-06-28")
    assert next_days(days[(days.day_of_week < 6) | (days > "2024-01-01")], 2) == ["2024-06-29", "2024-06-30"]


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("exchange", "year"), [("XNYS", 2019), ("XETR", 2019), ("XPAR", 2021), ("ASEX", 2021)]
)
def test_an_exchanges_holidays_are_learned_from_its_history(exchange, year):
    """Before 2021, Orthodox Easter came a week after the Western one three years running."""
    sessions = exchange_calendars.get_calendar(exchange, start="2010-01-01", end=f"{year}-12-31").sessions
    coming = list(sessions[sessions.year == year].strftime("%Y-%m-%d"))
    assert next_days(sessions[sessions.year < year], len(coming)) == coming


@pytest.mark.parametrize("seed", range(5))
def test_random_gaps_are_no_holidays(seed):
    days = pd.date_range("2018-01-01", "2024-06-28")
    kept = days[np.append(np.random.default_rng(seed).random(len(days) - 1) > 0.05, True)]
    assert next_days(kept, 60) == list(pd.date_range("2024-06-29", periods=60).strftime("%Y-%m-%d"))


def test_a_given_calendar_outranks_the_pattern():
    calendars = {"a": Calendar("1111100", ("2024-07-01",))}
    assert next_days(sales().index, 1, calendars=calendars) == ["2024-07-02"]


def test_a_country_closes_only_series_that_keep_its_holidays():
    holidays = pd.to_datetime(country_holidays("US", 2023, 2024))
    office = prices(length=200).drop(holidays, errors="ignore")
    frame = pd.concat([office, sales(length=280)], axis=1, sort=True)
    table = forecast(frame, 6, country="us")
    assert date(2024, 7, 4) in holidays.date
    assert days_of(table, "share0")[2:4] == ["2024-07-03", "2024-07-05"]
    assert days_of(table, "shop0")[-1] == "2024-07-04"
    assert "2024-07-04" in days_of(forecast(office, 6))


def test_a_countrys_holidays_move_the_forecast():
    series = sales(3, 1100)[:"2024-03-25"]
    series[series.index.isin(pd.to_datetime(country_holidays("GB-ENG", 2021, 2024)))] *= 0.3
    table = forecast(series, 14, country="GB-ENG").query("series == 'shop0'").set_index("date")["q50"]
    assert table["2024-03-29"] < 0.6 * table["2024-04-05"]  # Good Friday


def test_a_job_mixes_calendars_ages_and_gaps():
    frame = pd.concat(
        [sales(3), sales(seed=1).add_prefix("office ").query("index.dt.day_of_week < 5")], axis=1
    )
    frame.iloc[:-30, 1] = np.nan
    frame.iloc[[*range(300, 340), -9, -2, -1], 2] = np.nan
    table = forecast(frame, 2)
    assert_sound(table)
    assert days_of(table, "shop0") == days_of(table, "shop1") == ["2024-06-29", "2024-06-30"]
    assert days_of(table, "shop2") == ["2024-06-27", "2024-06-28"]
    assert days_of(table, "office shop0") == ["2024-07-01", "2024-07-02"]
    np.testing.assert_allclose(table.query("series == 'shop1'")["q50"], [320, 100], rtol=0.3)


def test_weekly_data_is_forecast_by_the_week():
    weekly = sales(length=1400).resample("W-FRI").sum()
    table = Forecaster(2).fit(long(weekly)).predict()
    assert days_of(table) == ["2024-07-05", "2024-07-12"]
    np.testing.assert_allclose(table["q50"], 705, rtol=0.05)
