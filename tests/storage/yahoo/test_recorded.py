"""Replies recorded from Yahoo, and the damaged and mended closes of yfinance's own tests."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nncore.errors import DataError
from tests.support.fake_yahoo import yahoo as yahoo
from tests.support.jobs import fetch_symbols, values_of

LATER = datetime(2026, 1, 1, tzinfo=UTC)


def recorded(real_data, name):
    content = json.loads((real_data / "yahoo" / f"{name}.json").read_text())
    if "chart" in content:
        return 200, content
    response = content["response"]
    return response["status"], response.get("bodyJson") or json.loads(response["body"])


@pytest.mark.parametrize(
    ("name", "count", "first", "last"),
    [
        ("chart_MSFT", 127, "2025-04-30", "2025-10-29"),
        ("chart_GS2C.DE", 5, "2025-10-23", "2025-10-29"),
        ("chart_ALL.AX", 64, "2021-10-13", "2022-01-13"),
        ("recorded_NVDA_split", 252, "2021-02-01", "2022-01-28"),
        ("recorded_AAPL_split_dividend", 49, "2020-08-31", "2020-11-06"),
        ("recorded_EURUSD", 3, "2020-01-01", "2020-01-03"),
        ("recorded_WSU.DE_null_close", 2, "2023-08-04", "2023-08-08"),
    ],
)
def test_sound_replies_are_left_alone(yahoo, tmp_path, real_data, name, count, first, last):
    yahoo.replies["A"] = _, body = recorded(real_data, name)
    fetched = fetch_symbols(tmp_path, "A", now=LATER)
    values = values_of(fetched, "A")
    assert (len(values), values.index[0], values.index[-1]) == (
        count,
        pd.Timestamp(first),
        pd.Timestamp(last),
    )
    indicators = body["chart"]["result"][0]["indicators"]
    adjusted = pd.Series(indicators["adjclose"][0]["adjclose"]).dropna()
    assert_allclose(values / values.iloc[-1], adjusted / adjusted.iloc[-1])
    assert values.iloc[-1] == indicators["quote"][0]["close"][-1]
    assert (fetched.notes, fetched.problems) == ([], {})
    assert "A" in fetched.data.calendars


@pytest.mark.parametrize(
    ("name", "reason"),
    [("recorded_SIX_404_delisted", "does not know"), ("recorded_BEKE_400_no_data", "sent no closes")],
)
def test_error_replies(yahoo, tmp_path, real_data, name, reason):
    yahoo.replies["A"] = recorded(real_data, name)
    with pytest.raises(DataError, match=reason):
        fetch_symbols(tmp_path, "A")


@pytest.mark.parametrize(
    "name",
    [
        "AET-L-1d-100x-error",
        "SSW-JO-1d-100x-error",
        "4063-T-1d-bad-stock-split",
        "CNE-L-1d-bad-stock-split",
        "ALPHA-PA-1d-bad-stock-split",
        "8TRA-DE-1d-missing-div-adjust",
    ],
)
@pytest.mark.parametrize("version", ["", "-fixed"])
def test_damaged_and_mended_closes_both_give_the_mended(yahoo, tmp_path, real_data, name, version):
    def read(stem):
        frame = pd.read_csv(real_data / "yahoo" / f"{stem}.csv", index_col="Date")
        return frame.set_axis(pd.to_datetime(frame.index.str[:10])).sort_index()

    def events(column):
        return sent[column][sent[column] > 0].to_dict()

    sent, mended = read(name + version), read(f"{name}-fixed")
    yahoo.list(
        "A",
        sent["Close"],
        adjusted=sent["Adj Close"],
        volume=sent["Volume"],
        dividends=events("Dividends"),
        splits=events("Stock Splits"),
        quote=mended["Close"].iloc[-1],
    )
    assert_allclose(values_of(fetch_symbols(tmp_path, "A"), "A"), mended["Adj Close"], rtol=1e-4)
