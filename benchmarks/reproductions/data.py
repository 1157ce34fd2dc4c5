"""The series of the reproductions."""

from pathlib import Path

import pandas as pd

from benchmarks import datasets
from nncore.dataset import Dataset
from nncore.record import Kind

ATMS = 20


def forecast_cases(folder: Path) -> dict[str, tuple[Dataset, Kind]]:
    """Stand-ins for the four uses that FORECAST reports."""
    euro = pd.read_csv(folder / "exports" / "ecb_eurofxref-hist.zip", index_col=0, parse_dates=True)
    cash = datasets.to_wide(datasets.nn5(folder).series).iloc[:, :ATMS]
    tables: dict[str, tuple[pd.DataFrame, Kind]] = {
        "Pound": (datasets.to_long(pd.DataFrame({"pound": euro["USD"] / euro["GBP"]})), "price"),
        "Treasury": (datasets.business(folder, "treasury").series, "balance"),
        "ATM cash": (datasets.to_long(cash), "flow"),
        "Sales": (datasets.business(folder, "pharma").series, "flow"),
    }
    return {name: (Dataset.from_tables(table), kind) for name, (table, kind) in tables.items()}


def thesis_closes(folder: Path) -> pd.DataFrame:
    """The Athens index, its close the day before in place of the bank's share, and four drivers."""
    case = datasets.athens(folder)
    assert case.drivers is not None
    index, drivers = datasets.to_wide(case.series), datasets.to_wide(case.drivers)
    index["before"] = index["Athens"].shift()
    return index.join(drivers.ffill().reindex(index.index, method="ffill")).loc["2008-01-02":"2008-05-02"]


def rouble_rates(folder: Path) -> dict[str, Dataset]:
    exports = folder / "exports"
    sheets = {
        "Dollar": pd.read_excel(exports / "cbr_RC_F01_01_2017_T01_01_2020.xlsx", engine="calamine"),
        "Euro": pd.read_csv(exports / "cbr_EUR.csv", sep=";", decimal=","),
        "Lira": pd.read_csv(exports / "cbr_TRY.csv", sep=";", decimal=","),
    }
    rates = {}
    for name, sheet in sheets.items():
        days = pd.to_datetime(sheet["data"], dayfirst=True)
        table = pd.DataFrame({"series": name, "date": days, "value": sheet["curs"] / sheet["nominal"]})
        rates[name] = Dataset.from_tables(table)
    return rates
