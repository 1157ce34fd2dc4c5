import pytest

from nncore.errors import DataError
from storage.files import ReadOptions, read_series
from tests.support.tables import by_day

EXPORTS = {
    "yahoo_download_FTSE.csv": (299, "2019-11-22", 7326.799805, "2021-01-29", 6407.5),
    "yfinance_3row_header_AAPL.csv": (2011, "2018-01-02", 40.26707077026367, "2025-12-31", 271.3558349609375),
    "stooq_polish_wig_d.csv": (1744, "2012-01-02", 38318.26, "2018-12-28", 57690.5),
    "investing_athens_general.csv": (1286, "2020-07-01", 641.43, "2025-08-29", 2021.69),
    "nasdaq_HistoricalQuotes_AAPL.csv": (2518, "2010-03-01", 29.8557, "2020-02-28", 273.36),
    "metatrader4_EURUSD1440.csv": (2048, "2005-08-10", 1.2389, "2013-06-26", 1.30194),
    "cbr_EUR.csv": (4513, "2005-01-01", 37.8409, "2023-04-01", 84.1116),
    "cbr_TRY.csv": (4513, "2005-01-01", 20.6925, "2023-04-01", 4.03499),
    "cbr_RC_F01_01_2017_T01_01_2020.xlsx": (741, "2017-01-10", 59.8961, "2020-01-01", 61.9057),
    "eia_RBRTEd.xls": (8542, "1987-05-20", 18.63, "2021-01-11", 54.84),
    "ecb_eurofxref-hist.zip": (6983, "1999-01-04", 1.1789, "2026-04-13", 1.1684),
    "fred_DEXUSEU.csv": (1251, "2015-05-29", 1.0994, "2020-05-29", 1.1107),
}


def counts(reading):
    assert reading.problems == {}
    return reading.table.groupby("series", observed=True).size().to_dict()


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(real_data, name):
    reading = read_series(real_data / "exports" / name)
    assert len(counts(reading)) == (41 if name.startswith("ecb") else 1)
    days = list(next(iter(by_day(reading.table[:9000]).values())).items())
    count, first, opening, last, closing = EXPORTS[name]
    assert len(days) == count
    assert dict([days[0], days[-1]]) == pytest.approx({first: opening, last: closing}, rel=1e-12)


def test_the_athens_folder(real_data):
    reading = read_series(real_data / "athens")
    assert counts(reading) == {
        "^ATH": 9694,
        "^UKX": 23029,
        "^DJI": 33572,
        "EURUSD": 14108,
        "brent-daily": 9958,
    }
    ends = reading.table[reading.table["date"].astype(str).isin(["2008-01-02", "2008-05-02"])]
    assert {name: list(days.values()) for name, days in by_day(ends).items()} == {
        "^ATH": [5207.43, 4303.77],
        "^UKX": [6416.7, 6215.5],
        "^DJI": [13044, 13058.2],
        "EURUSD": [1.472, 1.5423],
        "brent-daily": [97.01, 111.92],
    }


def test_business_panels(real_data):
    pharmacy = read_series(real_data / "business/pharma_salesdaily.csv")
    drugs = ["M01AB", "M01AE", "N02BA", "N02BE", "N05B", "N05C", "R03", "R06"]
    assert counts(pharmacy) == dict.fromkeys(drugs, 2106)
    assert by_day(pharmacy.table)["N02BE"]["2014-01-03"] == 50.6
    madrid = read_series(real_data / "business/public-transport-madrid.csv")
    assert counts(madrid) == dict.fromkeys(["metro", "bus", "road", "train", "total"], 715)
    bikes = counts(read_series(real_data / "business/bike_sharing_day.csv"))
    assert bikes["cnt"] == 731
    assert not {"instant", "season", "yr", "mnth", "weekday"} & set(bikes)


def test_the_pieces_of_the_treasury_balance(real_data):
    path = real_data / "business/us_treasury_operating_cash_balance.csv"
    with pytest.raises(DataError, match="--value-column close_today_bal"):
        read_series(path)
    account = "Treasury General Account (TGA)"
    early = ReadOptions(value_column="close_today_bal", series=("Federal Reserve Account", account))
    late = ReadOptions(value_column="open_today_bal", series=(f"{account} Closing Balance",))
    pieces = counts(read_series(path, early)) | counts(read_series(path, late))
    assert list(pieces.values()) == [1446, 136, 846]
