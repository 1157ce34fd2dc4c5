import pickle
import re
from dataclasses import fields
from pathlib import Path

import pytest

from nncore.errors import SettingsError
from nncore.settings import Settings
from storage.home import state_home
from storage.jobs import FileSource, Job, Schedule, SqlSource, YahooSource, load_jobs, select_jobs
from tests.support.jobs import write_job

FILE = 'source = { type = "file", path = "a.csv" }\n'


def test_a_full_job(tmp_path):
    job = write_job(
        tmp_path,
        """source = { type = "file", path = "in/a.csv", date_order = "dmy", series = ["x"] }
        drivers = [
            { type = "yahoo", symbols = ["bz=f", "BZ=F"] }, { type = "sql", url_env = "U", query = "q" }
        ]
        known = { type = "file", path = "k.csv" }
        schedule = { cron = "30 1 * * 2-6", timezone = "Europe/Athens" }
        horizon = 14
        weights = [1, 1, 2, 0.5]""",
    )
    assert job.source.path == tmp_path / "in/a.csv"
    assert (job.source.options.date_order, job.source.names) == ("dmy", ("x",))
    assert (job.drivers[0].symbols, len(job.known)) == (("BZ=F",), 1)
    assert job.settings == Settings(horizon=14, weights=(1, 1, 2, 0.5))
    assert (job.name, job.resynthesize_every, job.keep_nights) == ("test", 30, 30)
    assert pickle.loads(pickle.dumps(job)) == job  # as on the way to a Dask worker


def test_yahoo_jobs_are_prices_unless_told_otherwise(tmp_path):
    source = 'source = { type = "yahoo", symbols = ["A"] }\n'
    assert write_job(tmp_path, source).settings.kind == "price"
    assert write_job(tmp_path, source + 'kind = "balance"').settings.kind == "balance"


def test_every_setting_is_a_key_and_every_key_is_documented():
    assert {field.name for field in fields(Settings)} <= set(Job.accepted_keys())
    manual = (Path(__file__).parents[3] / "docs/job-file.md").read_text()
    keys = {
        key for table in (Job, Schedule, YahooSource, FileSource, SqlSource) for key in table.accepted_keys()
    }
    assert {key for key in keys if f"`{key}`" not in manual} == set()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE + "horizn = 5", "job 'test': Unknown key 'horizn'. Did you mean 'horizon'"),
        (FILE + "horizon = 0", "job 'test': horizon is 0; it must be a whole number"),
        (FILE + "horizon = true", "horizon is True"),
        (FILE + 'kind = "sales"', "price, flow or balance"),
        (FILE + "weights = [1]", "four numbers"),
        (FILE + "keep_nights = 0", "key 'keep_nights'.*greater than or equal to 1"),
        (FILE + 'name = "x"', "Unknown key 'name'"),
        (FILE + 'country = "Hellas"', "key 'country'.*ISO 3166"),
        (FILE + 'schedule = "0 1 * * *"', "key 'schedule'.*table, such as . cron"),
        (FILE + 'schedule = { cron = "61 1 * * *" }', "key 'schedule.cron': Bad minute"),
        (FILE + 'schedule = { cron = "0 0 31 2 *" }', "key 'schedule.cron': Bad day"),
        (FILE + 'schedule = { cron = "daily" }', "five fields"),
        (
            FILE + 'schedule = { cron = "0 1 * * *", timezone = "Europe/Atens" }',
            "Did you mean 'Europe/Athens'",
        ),
        (FILE + 'schedule = { cron = "0 1 * * *", timezone = "Europe" }', "IANA"),
        (FILE + 'drivers = ["^DJI"]', "key 'drivers'.*such as . type"),
        ("horizon = 1", "job 'test', key 'source': This key is required"),
        ('source = { type = "csv" }', "'yahoo', 'file', 'sql'"),
        ('source = { type = "file" }', "key 'source.path': This key is required"),
        ('source = { type = "file", path = "a", date_order = "dm" }', "key 'source.date_order'.*'dmy'"),
        ('source = { type = "yahoo", symbol = "A" }', "Did you mean 'symbols'"),
        ('source = { type = "yahoo", symbols = [] }', "at least one symbol"),
        ('source = { type = "yahoo", symbols = ["a/b"] }', "'a/b' is not a Yahoo symbol"),
        ('source = { type = "yahoo", symbols = ["US0378331005"] }', "not a Yahoo symbol"),
        ('source = { type = "yahoo", symbols = ["A"], start = 2010 }', "key 'source.start'.*whole date"),
        ('source = { type = "file", path = "C:\\Users" }', "not valid TOML.*line 2"),
        (FILE + '[jobs."../up"]\n' + FILE, "'../up' cannot name a job"),
        (FILE + "[jobs.TEST]\n" + FILE, "differ only in case"),
        (FILE + "[job.other]", "Did you mean 'jobs'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(SettingsError, match=message):
        write_job(tmp_path, text)


@pytest.mark.parametrize("key", ["url", "url_env"])
def test_a_misplaced_password_is_not_repeated(tmp_path, key):
    with pytest.raises(SettingsError, match="url_env") as caught:
        write_job(tmp_path, f'source = {{ type = "sql", {key} = "postgresql://u:secret@h/d", query = "q" }}')
    assert "secret" not in str(caught.value)


def test_missing_empty_and_notepad_files(tmp_path):
    config = tmp_path / "nightcast.toml"
    with pytest.raises(SettingsError, match="nightcast init"):
        load_jobs(config)
    config.touch()
    with pytest.raises(SettingsError, match="no job"):
        load_jobs(config)
    config.write_text(f"[jobs.a]\n{FILE}", encoding="utf-16")
    with pytest.raises(SettingsError, match="UTF-8"):
        load_jobs(config)
    config.write_text(f"[jobs.a]\n{FILE}", encoding="utf-8-sig", newline="\r\n")
    assert list(load_jobs(config)) == ["a"]


def test_per_series_names_are_safe_and_distinct(tmp_path):
    series = [
        "^GSPC",
        "GSPC",
        "gspc",
        "M&M.NS",
        "a/b",
        "a_b",
        "a:b",
        "..",
        "Αθήνα",
        "Πάτρα",
        "x" * 300,
        "end.",
    ]
    config = tmp_path / "nightcast.toml"
    config.write_text(
        f'[jobs.a]\nsource = {{ type = "file", path = "a.csv", series = {series} }}\nper_series = true\n'
        '[jobs.b]\nsource = { type = "yahoo", symbols = ["ETE.AT", "BRK-B"] }\nper_series = true',
        encoding="utf-8",
    )
    jobs = load_jobs(config)
    assert [job.series for job in select_jobs(jobs, "a")] == series
    assert len({name.lower() for name in jobs}) == len(series) + 2
    assert all(re.fullmatch(r"[ab]\.[\w.-]{0,60}\w", name, re.ASCII) for name in jobs)
    assert [job.source.symbols for job in select_jobs(jobs, "b.ETE.AT")] == [("ETE.AT",)]
    with pytest.raises(SettingsError, match=r"Did you mean 'b\.BRK-B'"):
        select_jobs(jobs, "b.BRKB")


def test_state_home(tmp_path, monkeypatch):
    monkeypatch.delenv("NIGHTCAST_HOME", raising=False)
    home = tmp_path / ".nightcast"
    assert state_home(tmp_path / "nightcast.toml") == state_home(home / "demo.toml") == home
    monkeypatch.setenv("NIGHTCAST_HOME", str(tmp_path / "other"))
    assert state_home(Path("nightcast.toml")) == tmp_path / "other"


def test_a_symbol_is_ignored_in_the_case_that_it_was_asked_in(tmp_path):
    job = write_job(tmp_path, 'source = { type = "yahoo", symbols = ["aapl", "msft"] }\nignore = ["aapl"]')
    assert job.ignore == ("AAPL",)
