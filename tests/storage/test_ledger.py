import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from nncore.dataset import Dataset
from nncore.errors import NightcastError
from nncore.table import FORECAST_COLUMNS, LEVELS, QUANTILE_COLUMNS
from storage import dated_files
from storage.ledger import Ledger, ledger_entries

DATES = pd.date_range("2024-01-01", periods=400)
PRICES = 100 + np.sin(np.arange(400.0)) * 5
HORIZON = 3


def night(folder, days, prices=PRICES, level=None):
    """Forecast "no change" for two series from their first `days` values; only A's can be changed."""
    wide = pd.DataFrame({"date": DATES[:days], "A": prices[:days], "B": PRICES[:days]})
    data = Dataset.from_tables(wide.melt("date", var_name="series"))
    rows = [
        (name, DATES[days - 1], DATES[days - 1 + step], step, *(last * (0.9 + 0.2 * LEVELS)), last, 0.5)
        for name, last in (("A", level or prices[days - 1]), ("B", PRICES[days - 1]))
        for step in range(1, HORIZON + 1)
    ]
    table, ledger = pd.DataFrame(rows, columns=FORECAST_COLUMNS), Ledger(folder)
    number, review = ledger.last_night() + 1, ledger.review(data)
    entries = ledger_entries(
        table, table[QUANTILE_COLUMNS].to_numpy(), data, {}, version=number, served="net", night=number
    )
    ledger.stage(folder, number, entries, review)
    return review


def test_outcomes_arrive_also_for_missed_nights(tmp_path):
    night(tmp_path, 30)
    assert Ledger(tmp_path).read()["actual"].isna().all()
    night(tmp_path, 300)
    np.testing.assert_array_equal(Ledger(tmp_path).read("A")["actual"], [*PRICES[30:33], *[np.nan] * 3])


@pytest.mark.parametrize("long_name", ["z", "z" * 5000], ids=["short", "long"])
def test_one_series_is_read_from_its_own_rows_of_a_large_file(tmp_path, monkeypatch, long_name):
    monkeypatch.setattr(dated_files, "GROUP_ROWS", 4)
    names = [*"ABCDEFGH", long_name, "é", "株"]
    frame = pd.DataFrame({"series": np.repeat(names, 3), "date": DATES[0], "value": np.arange(33.0)})
    files = dated_files.DatedFiles(tmp_path, "ledger")
    files.write(1, frame)
    for number, name in enumerate(names):
        assert list(files.read(series=[name])["value"]) == [3 * number, 3 * number + 1, 3 * number + 2]
    assert files.read(series=["0"]).empty
    assert len(dated_files.read_parquet(tmp_path / "ledger" / files.names()[0], series=["A"])) <= 8


def test_pandas_reads_the_folder(tmp_path):
    night(tmp_path, 30), night(tmp_path, 31)
    columns = ["series", "origin", "step", *QUANTILE_COLUMNS]
    direct = pd.read_parquet(tmp_path / "ledger").sort_values(columns[:3], ignore_index=True)
    pd.testing.assert_frame_equal(direct[columns], Ledger(tmp_path).read()[columns])


def test_a_second_forecast_from_an_origin_leaves_the_first(tmp_path):
    night(tmp_path, 30)
    first = Ledger(tmp_path).read()
    night(tmp_path, 30, level=500)
    pd.testing.assert_frame_equal(Ledger(tmp_path).read(), first)
    assert (
        Ledger(tmp_path).latest()["q50"].iloc[0]
        == pd.read_parquet(tmp_path / "reissues")["q50"].iloc[0]
        == 500
    )


def test_outcomes_keep_the_forecasts_units_across_a_split(tmp_path):
    night(tmp_path, 30)
    before = night(tmp_path, 31).days
    after = night(tmp_path, 35, np.round(PRICES / 4, 2)).days
    actual = Ledger(tmp_path).read("A")["actual"][:6]
    np.testing.assert_allclose(actual, [*PRICES[30:33], *PRICES[31:34]], rtol=1e-3)
    assert after["loss"].dropna().iloc[0] == pytest.approx(before["loss"].dropna().iloc[0], rel=0.02)


def test_a_history_adjusted_late_leaves_a_forecast_made_after_the_split(tmp_path):
    night(tmp_path, 30, np.where(np.arange(400) < 29, PRICES * 2, PRICES))
    night(tmp_path, 35)
    np.testing.assert_array_equal(Ledger(tmp_path).read("A")["actual"][:3], PRICES[30:33])


@pytest.mark.parametrize("day", [15, 22, 29, 31])
def test_a_corrected_value_is_no_split(tmp_path, day):
    night(tmp_path, 30), night(tmp_path, 35)
    corrected = PRICES.copy()
    corrected[day] /= 2
    night(tmp_path, 60, corrected)
    np.testing.assert_array_equal(Ledger(tmp_path).read("A")["actual"][:3], corrected[30:33])


def test_a_night_opens_no_more_files_as_the_ledger_ages(tmp_path, monkeypatch):
    opened, read = [], dated_files.read_parquet
    monkeypatch.setattr(dated_files, "read_parquet", lambda *args: opened.append(args) or read(*args))
    counts = []
    for days in range(30, 55):
        opened.clear()
        night(tmp_path, days)
        counts.append(len(opened))
    assert counts[-1] == counts[12] > 0


@pytest.mark.parametrize("harm", ["truncate", "flip", "delete"])
def test_damaged_files_lose_nothing(tmp_path, harm):
    sound, harmed = tmp_path / "sound", tmp_path / "harmed"
    night(sound, 30), night(sound, 31)
    shutil.copytree(sound, harmed)
    for path in [*harmed.glob("ledger/*"), *harmed.glob("outcomes/*"), harmed / "scores.parquet"]:
        content = bytearray(path.read_bytes())
        column = pq.read_metadata(path).row_group(0).column(4)
        content[column.data_page_offset + column.total_compressed_size - 1] ^= 0x10
        path.write_bytes(content[:50] if harm == "truncate" else content)
        if harm == "delete":
            path.unlink()
    pd.testing.assert_frame_equal(
        night(harmed, 32).days.reset_index(drop=True), night(sound, 32).days.reset_index(drop=True)
    )
    pd.testing.assert_frame_equal(Ledger(harmed).read(), Ledger(sound).read())


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(dated_files, "FORMAT", 2)
        night(tmp_path, 30)
    with pytest.raises(NightcastError, match="later Nightcast"):
        Ledger(tmp_path).read()


def test_a_series_back_from_a_long_absence_gets_its_outcomes(tmp_path):
    night(tmp_path, 30)
    ledger = Ledger(tmp_path)
    only_b = Dataset.from_tables(pd.DataFrame({"series": "B", "date": DATES[:299], "value": PRICES[:299]}))
    table = ledger.latest().query("series == 'B'")
    entries = ledger_entries(table, table[QUANTILE_COLUMNS].to_numpy(), only_b, {}, version=1, night=2)
    ledger.stage(tmp_path, 2, entries, ledger.review(only_b))
    night(tmp_path, 300)
    np.testing.assert_array_equal(ledger.read("A")["actual"][:3], PRICES[30:33])
