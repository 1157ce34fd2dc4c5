import sqlite3
from contextlib import closing
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nncore.errors import DataError, NightcastError
from storage.fetching import fetch
from storage.jobs import load_jobs
from tests.support.jobs import NOW, fetch_job, values_of

JOB = 'source = { type = "file", path = "data.csv" }\n'
FRAME = pd.DataFrame(
    np.random.default_rng(0).integers(1000, 9000, (40, 2)) / 4,
    pd.date_range("2024-01-01", periods=40, name="date"),
    ["north", "south"],
)


@pytest.fixture
def night(tmp_path):
    def run(frame=None, more="", **options):
        if frame is not None:
            frame.to_csv(tmp_path / "data.csv")
        return fetch_job(tmp_path, JOB + more, **options)

    return run


def test_a_long_known_source_gives_each_series_its_own_input(tmp_path):
    (tmp_path / "shops.csv").write_text(
        "date,shop,sales,promo,price\n"
        "2024-01-13,a,5,0,2\n2024-01-13,b,6,1,3\n2024-01-14,a,7,1,4\n2024-01-14,b,8,0,5\n"
    )
    sales, promo, price = (
        f'{{ type = "file", path = "shops.csv", value_column = "{name}" }}'
        for name in ("sales", "promo", "price")
    )
    data = fetch_job(tmp_path, f"source = {sales}\nknown = [{promo}, {price}]").data
    assert data.known.names == ("price:a", "price:b", "promo:a", "promo:b")
    assert list(data.known.values) == [2, 4, 3, 5, 0, 1, 1, 0]


def test_revisions_follow_changes_and_repeat_a_run(night, tmp_path):
    nights = [night(FRAME[:30]), night(), night(FRAME)]
    assert [(n.revision, n.problems) for n in nights] == [(1, {}), (1, {}), (2, {})]
    (tmp_path / "data.csv").unlink()
    assert night(revision=1).data.digest() == nights[0].data.digest() != nights[2].data.digest()
    with pytest.raises(NightcastError, match="the latest is 2"):
        night(revision=3)


def test_one_revision_number_covers_series_and_drivers(night, tmp_path):
    drivers, digests = 'drivers = { type = "file", path = "drivers.csv" }', {}
    for series_days, driver_days in [(30, 30), (30, 31), (31, 31), (32, 32)]:
        FRAME[:driver_days].to_csv(tmp_path / "drivers.csv")
        fetched = night(FRAME[:series_days], drivers)
        digests[fetched.revision] = fetched.data.digest()
    assert {n: night(None, drivers, revision=n).data.digest() for n in (1, 2, 3, 4)} == digests


def test_as_of_hides_later_days_but_not_known_inputs_and_damages_nothing(night):
    more = 'drivers = { type = "file", path = "data.csv" }\nknown = { type = "file", path = "data.csv" }'
    whole = night(FRAME, more)
    past = night(None, more, as_of="2024-01-20")
    assert past.data.digest() == whole.data.until(date(2024, 1, 20)).digest()
    assert len(past.data.known.values) == 80
    assert night(FRAME[:20], as_of="2024-01-20").problems == {}
    assert night(None, more).data.table().equals(whole.data.table())
    with pytest.raises(DataError, match="on or before 2023-01-01"):
        night(as_of="2023-01-01")


@pytest.mark.parametrize("kept_bytes", [0, 17, 500, 507, None])
def test_a_truncated_empty_or_missing_file_erases_nothing(night, tmp_path, kept_bytes):
    before, path = night(FRAME), tmp_path / "data.csv"
    if kept_bytes is None:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:kept_bytes])
    after = night()
    assert after.data.digest() == before.data.digest()
    assert set(after.problems) == {"north", "south"}
    assert after.revision == before.revision


def test_a_missing_file_with_nothing_stored_is_an_error(night):
    with pytest.raises(DataError, match=r"Job 'test', key 'source'.*data\.csv"):
        night()


def test_a_vanished_series_is_kept_and_reported_until_retired(night):
    night(FRAME[:30])
    fetched = night(FRAME[["north"]])
    assert (len(values_of(fetched, "north")), len(values_of(fetched, "south"))) == (40, 30)
    assert list(fetched.problems) == ["south"]
    retired = night(None, 'ignore = ["south"]')
    assert (retired.data.names, retired.problems) == (("north",), {})


def test_a_moving_window_accumulates_and_its_partial_first_day_is_not_taken(night):
    night(FRAME[:30])
    window = FRAME[20:].copy()
    window.iloc[0] = 1
    fetched = night(window)
    assert values_of(fetched, "north").tolist() == FRAME["north"].tolist()
    assert fetched.problems == {}
    assert "start later" in fetched.notes[0]


def test_a_split_in_a_window_of_rounded_prices_rescales_the_days_before_it(night):
    night(FRAME[:30])
    assert_allclose(values_of(night((FRAME[20:] / 3).round(2)), "north"), FRAME["north"] / 3, rtol=1e-4)


def test_deleted_rows_and_mistyped_years_go(night):
    night(FRAME.rename({FRAME.index[-1]: pd.Timestamp("2042-02-09")}))
    mended = FRAME.drop(FRAME.index[5])
    fetched = night(mended)
    assert values_of(fetched, "north").to_dict() == mended["north"].to_dict()
    assert fetched.problems == {}


def test_many_deleted_rows_are_reported(night):
    night(FRAME)
    assert "20 days have gone" in night(FRAME.drop(FRAME.index[10:30])).problems["north"]


def test_another_source_is_not_mixed_with_the_old_one(night, tmp_path):
    night(FRAME)
    FRAME[10:20].to_csv(tmp_path / "other.csv")
    fetched = fetch_job(tmp_path, JOB.replace("data", "other"))
    assert (len(fetched.data.table()), fetched.problems) == (20, {})
    assert len(night(revision=1).data.table()) == 80


@pytest.mark.parametrize("asked", ['["North", "south"]', '"north,south"'])
def test_series_are_named_as_on_the_command_line(tmp_path, asked):
    FRAME.assign(east=1.0).to_csv(tmp_path / "data.csv")
    fetched = fetch_job(tmp_path, JOB.replace(" }", f", series = {asked} }}"))
    assert (fetched.data.names, fetched.problems) == (("north", "south"), {})


def test_an_input_whose_column_is_given_as_a_series_is_reported(night, tmp_path):
    FRAME.set_axis(["Close", "Volume"], axis=1).to_csv(tmp_path / "oil.csv")
    fetched = night(FRAME, 'drivers = { type = "file", path = "oil.csv", series = "Close" }')
    assert "value_column" in fetched.problems["oil (drivers)"]


def test_an_unreadable_driver_is_reported(night):
    assert "gone.csv" in night(FRAME, 'drivers = [{ type = "file", path = "gone.csv" }]').problems["drivers"]


def test_damage_is_reported_once_and_a_moved_folder_goes_on(tmp_path):
    (here := tmp_path / "here").mkdir()
    FRAME.to_csv(here / "data.csv")
    before = fetch_job(here, JOB)
    there = here.rename(tmp_path / "there")
    (there / "state/data/source/current.parquet").write_text("oops")
    after = fetch_job(there, JOB)
    assert "set aside" in after.problems["stored data"]
    assert (after.data.digest(), after.revision) == (before.data.digest(), before.revision)
    assert fetch_job(there, JOB).problems == {}


def test_a_query_with_a_countrys_holidays(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        FRAME.to_sql("sales", database)
    monkeypatch.setenv("SHOP", f"sqlite:///{tmp_path}/shop.db")
    source = 'source = { type = "sql", url_env = "SHOP", query = "SELECT * FROM sales", series = "south" }'
    fetched = fetch_job(tmp_path, source + '\ncountry = "GR"')
    assert fetched.data.table()["value"].tolist() == FRAME["south"].tolist()
    assert np.datetime64("2025-03-25").astype(int) in fetched.data.holidays


def test_per_series_jobs_each_get_their_series_and_outlive_the_file(tmp_path, monkeypatch):
    def run_all():
        jobs = load_jobs(tmp_path / "nightcast.toml")
        return {name: fetch(job, tmp_path / "home/jobs" / name, None, NOW) for name, job in jobs.items()}

    monkeypatch.setenv("NIGHTCAST_HOME", str(tmp_path / "home"))
    (tmp_path / "nightcast.toml").write_text(f"[jobs.shops]\n{JOB}per_series = true")
    with pytest.raises(DataError, match=r"data\.csv"):
        run_all()
    FRAME.to_csv(tmp_path / "data.csv")
    assert {name: f.data.names for name, f in run_all().items()} == {
        "shops.north": ("north",),
        "shops.south": ("south",),
    }
    FRAME.rename(columns={"south": "SOUTH"}).to_csv(tmp_path / "data.csv")
    renamed = run_all()
    assert (len(renamed), list(renamed["shops.south"].problems)) == (3, ["south"])
    (tmp_path / "data.csv").unlink()
    assert [len(fetched.problems) for fetched in run_all().values()] == [1, 1, 1]
