"""The data behind the starting weights. Every series ends before any benchmark's test period on it begins."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from arch.data import nasdaq, sp500

from benchmarks import datasets
from benchmarks.datasets import to_long

# The earliest test period of any price is the Athens index's.
LAST_PRICE_DAY = "2007-12-31"


def flows(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "ATM cash", datasets.nn5(data).history()
    for panel in ("bike", "madrid", "pharma"):
        yield panel, datasets.business(data, panel).history()
    for name, wide in public_flows().items():
        yield name, to_long(wide)


def prices(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    shares, athens = datasets.share_closes(), datasets.athens(data)
    assert athens.drivers is not None
    yield "shares, 1990s", to_long(shares[:"1999"])
    yield "shares, 2000s", to_long(shares["2000":LAST_PRICE_DAY])
    markets = pd.concat([athens.series, athens.drivers])
    for name, table in markets[markets["date"] <= LAST_PRICE_DAY].groupby("series"):
        yield str(name), table


def public_flows() -> dict[str, pd.DataFrame]:
    """From Rdatasets and the arch package."""
    # The stations' columns hold the ridership of two weeks earlier.
    stations = _rdataset("modeldata/Chicago", "date").iloc[:, 2:22].shift(-14, "D")
    births = _rdataset("mosaicData/Birthdays", "date").pivot_table("births", "date", "state", "sum")
    guests = _rdataset("modeldata/hotel_rates", "arrival_date").groupby(["date", "market_segment"]).size()
    flights = datasets.read_packaged("rdatasets/_data/nycflights13/flights.pkl.compress", _unpickle).dropna()
    flights["date"] = pd.to_datetime(flights[["year", "month", "day"]])
    return {
        "Chicago stations, early": stations["2003":"2008"],
        "Chicago stations, late": stations["2013":],
        "Chicago stations, two years": stations["2010-02":"2012-01"],
        "births, two years": births["1970":"1971"].sum(axis=1).to_frame("all"),
        "births by state": births["1982":].iloc[:, ::2],
        "births": births["1972":"1981"].sum(axis=1).to_frame("all"),
        "hotel arrivals": guests.unstack(fill_value=0).asfreq("D", fill_value=0),
        "flights": flights.groupby(["date", "origin"]).size().unstack(),
        "traded volume": pd.DataFrame({"S&P": sp500.load()["Volume"], "NASDAQ": nasdaq.load()["Volume"]})[
            :"2007"
        ],
    }


def _unpickle(path: Path) -> pd.DataFrame:
    return pd.read_pickle(path, compression="xz")


def _rdataset(name: str, dates: str) -> pd.DataFrame:
    table = datasets.read_packaged(f"rdatasets/_data/{name}.pkl.compress", _unpickle)
    return table.set_index(pd.to_datetime(table.pop(dates).astype(str).str[:10]).rename("date"))
