import exchange_calendars
import numpy as np
import pytest

from storage import exchanges
from tests.support.fake_yahoo import random_closes
from tests.support.fake_yahoo import yahoo as yahoo
from tests.support.jobs import fetch_symbols


@pytest.mark.parametrize(
    ("details", "last", "following"),
    [
        ({}, "2024-03-28", "2024-04-01"),
        ({"zone": "Europe/London"}, "2024-03-28", "2024-04-02"),
        ({"zone": "Europe/Athens"}, "2024-03-22", "2024-03-26"),
        ({"zone": "Asia/Riyadh"}, "2024-03-21", "2024-03-24"),
        ({"zone": "Europe/London", "instrument": "CURRENCY"}, "2024-03-28", "2024-03-29"),
        ({"zone": "UTC", "instrument": "CRYPTOCURRENCY"}, "2024-03-29", "2024-03-30"),
    ],
)
def test_the_next_day_is_the_exchanges(yahoo, tmp_path, details, last, following):
    yahoo.list("A", random_closes(9, end=last), **details)
    data = fetch_symbols(tmp_path, "A").data
    assert data.calendars["A"].shift(np.array([data.last_day]), 1) == np.datetime64(following).astype(int)


@pytest.mark.parametrize("details", [{"zone": "Africa/Cairo"}, {"instrument": "INDEX"}])
def test_a_symbol_that_no_calendar_fits_has_its_days_learned(yahoo, tmp_path, details):
    yahoo.list("A", random_closes(120), **details)
    assert fetch_symbols(tmp_path, "A").data.calendars == {}


def test_later_nights_read_the_calendar_from_disk(yahoo, tmp_path, monkeypatch):
    yahoo.list("A", random_closes(9))
    first = fetch_symbols(tmp_path, "A").data.calendars
    monkeypatch.setattr(exchanges, "_trading_days", None)
    assert fetch_symbols(tmp_path, "A").data.calendars == first


def test_every_listed_exchange_exists():
    assert set(exchanges._EXCHANGE_BY_CITY.values()) <= set(exchange_calendars.get_calendar_names())


def test_a_calendar_of_limited_years_is_used_as_far_as_it_goes():
    weekmask, closed = exchanges._trading_days("XSAU", 2000, 2100)
    assert weekmask == "1111001"
    assert "2024-09-23" in closed
