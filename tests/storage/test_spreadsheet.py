import csv
import io

import numpy as np
import pandas as pd
import pytest

from nncore.errors import DataError
from storage.spreadsheet import to_csv_text, write_table

TABLE = pd.DataFrame(
    {
        "series": pd.Categorical(["^GSPC", "EURUSD=X", "BRK-B"]),
        "date": pd.to_datetime(["2024-01-30", "2024-01-31", None]),
        "step": [1, 2, 3],
        "q50": [-0.1, 1 / 3, np.nan],
    }
)


def test_csv_is_plain_and_exact(tmp_path):
    expected = (
        "series,date,step,q50\n^GSPC,2024-01-30,1,-0.1\nEURUSD=X,2024-01-31,2,0.3333333333333333\nBRK-B,,3,\n"
    )
    write_table(TABLE, tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_text() == to_csv_text(TABLE) == expected
    assert to_csv_text(TABLE[:0]) == "series,date,step,q50\n"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t=1", '=LINK("a","b")'])
def test_formulas_stay_text(name):
    text = to_csv_text(pd.DataFrame({name: [name, "a,\nb"], "value": [-1.5, 2.5]}))
    assert list(csv.reader(io.StringIO(text))) == [
        [f"'{name}", "value"],
        [f"'{name}", "-1.5"],
        ["a,\nb", "2.5"],
    ]


def test_parquet_is_unchanged(tmp_path):
    table = TABLE.assign(series="=1+1")
    write_table(table, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), table)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.parquet"
    path.write_text("old")
    with pytest.raises(ValueError, match="Duplicate"):
        write_table(TABLE[["step", "step"]], path)
    with pytest.raises(DataError, match=r"\.csv or \.parquet"):
        write_table(TABLE, tmp_path / "out.xlsx")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
