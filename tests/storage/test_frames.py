import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from nncore.errors import DataError
from storage.frames import read_frame
from tests.support.tables import values_of

DAYS = pd.date_range("2024-01-30", periods=3)
WIDE = pd.DataFrame({"NA": [1.0, 2.0, 3.0], "007": [4.0, np.nan, 6.0]}, DAYS)
LONG = pd.DataFrame(
    {
        "series": pd.Categorical(["NA"] * 3 + ["007"] * 2, ["NA", "007"]),
        "date": DAYS[[0, 1, 2, 0, 2]].as_unit("ns"),
        "value": [1.0, 2.0, 3.0, 4.0, 6.0],
    }
)
QUOTES = pd.concat({"Open": WIDE + 1, "Close": WIDE, "Volume": WIDE * 9}, axis=1, names=["Price", "Ticker"])
SHAPES = {
    "date index": WIDE,
    "newest first": WIDE[::-1],
    "date column": WIDE.rename_axis("Day").reset_index(),
    "unnamed date column": WIDE.reset_index(),
    "text index": WIDE.set_axis(DAYS.strftime("%d/%m/%Y")),
    "date objects": WIDE.set_axis(DAYS.date),
    "periods": WIDE.to_period("D"),
    "east": WIDE.tz_localize("Pacific/Auckland"),
    "west at night": WIDE.set_axis(DAYS + pd.Timedelta(hours=23)).tz_localize("America/Los_Angeles"),
    "nullable": WIDE.astype("Int64"),
    "decimals": WIDE.map(Decimal),
    "long": LONG,
    "arrow": LONG.astype({"series": str}).convert_dtypes(dtype_backend="pyarrow"),
    "objects": LONG.astype(object),
    "unused categories": LONG.astype({"series": str}).astype(
        {"series": pd.CategoricalDtype(["007", "x", "NA"])}
    ),
    "shuffled capitals": LONG.iloc[[2, 4, 0, 3, 1]].rename(columns=str.upper),
    "nixtla": LONG.set_axis(["unique_id", "ds", "y"], axis=1).assign(promo=1.5),
    "indexed": LONG.set_index(["series", "date"]),
    "stacked": WIDE.stack(),
    "pivoted": pd.concat({"value": WIDE}, axis=1).rename_axis("date").reset_index(),
    "yfinance": QUOTES,
    "yfinance by ticker": QUOTES.swaplevel(axis=1),
    "yfinance reset": QUOTES.rename_axis("Date").reset_index(),
    "yfinance by ticker reset": QUOTES.swaplevel(axis=1).rename_axis("Date").reset_index(),
    "yfinance stacked": QUOTES.stack(future_stack=True),
}


def to_long(frame):
    return read_frame(frame).table


@pytest.mark.parametrize("frame", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_table_and_is_left_alone(frame):
    before = frame.copy(deep=True)
    table = to_long(frame)
    pd.testing.assert_frame_equal(table, LONG)
    table.loc[0, ["date", "value"]] = [DAYS[1], 99.0]
    assert frame.equals(before)


def test_a_lone_series_keeps_its_name():
    assert values_of(to_long(WIDE["NA"])) == {"NA": [1, 2, 3]}
    assert values_of(to_long(pd.Series([1, 2, 3], DAYS))) == {"value": [1, 2, 3]}
    assert values_of(to_long(pd.DataFrame(np.eye(3)[:, :2], DAYS))) == {"0": [1, 0, 0], "1": [0, 1, 0]}


def test_a_bad_series_is_reported():
    reading = read_frame(WIDE.replace(2.0, np.inf))
    assert (values_of(reading.table), list(reading.problems)) == ({"007": [4, 6]}, ["NA"])
    assert "'inf' in row 1" in reading.problems["NA"]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ([1, 2], "not list"),
        (pd.DataFrame(), "no rows"),
        (WIDE.reset_index(drop=True), "no dates"),
        (WIDE * np.nan, "no values"),
        (WIDE.set_axis([DAYS[0], DAYS[1], pd.NaT]), "Row 2 has a value but no date"),
    ],
)
def test_unusable_frames(frame, message):
    with pytest.raises(DataError, match=message):
        to_long(frame)


def test_pandas_and_numpy_suffice():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pyarrow", "python_calamine", "sqlalchemy"]))
import pandas as pd
from storage.frames import read_frame
frame = pd.DataFrame({"date": ["31.01.2024", "1.2.2024"], "a": ["1.234,5", "2"]})
print(read_frame(frame).table.value.tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[1234.5, 2.0]\n"
