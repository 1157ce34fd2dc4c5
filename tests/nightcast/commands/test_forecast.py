"""`nightcast forecast` and `nightcast backtest`."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from nightcast import Forecaster, NightcastError
from nightcast.cli import app
from nncore.settings import Settings
from nncore.stages import synthesise
from nncore.table import QUANTILE_COLUMNS
from tests.support.jobs import fetch_job
from tests.support.series import driven, forecast, long, promoted

SALES, FLAGS = promoted(2)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    long(SALES, ("shop", "date", "sales")).to_csv("sales.csv", index=False)
    long(FLAGS, ("shop", "date", "promo")).to_csv("plan.csv", index=False)


def run(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def assert_same(found, expected):
    assert list(found) == list(expected) and list(found["series"]) == list(expected["series"])
    np.testing.assert_allclose(found[QUANTILE_COLUMNS], expected[QUANTILE_COLUMNS], rtol=1e-9)


def test_forecast_prints_and_writes_what_python_gives():
    printed = run("forecast sales.csv --horizon 3 --seed 5 --out new/f.csv --report r.html --likeliest 2")
    assert_same(pd.read_csv("new/f.csv"), forecast(SALES, 3, seed=5))
    for words in ("2024-07-01", "Kind: flow (chosen from the data)", "Likeliest range", "already passed"):
        assert words in printed
    assert "shop1" in Path("r.html").read_text()


def test_backtest_writes_what_python_gives():
    printed = run("backtest sales.csv --train-until 2024-05-31 --horizon 7 --refit-every 14 --out b.parquet")
    assert_same(pd.read_parquet("b.parquet"), Forecaster(7).backtest(SALES, "2024-05-31", 14).table)
    assert "56 forecasts for 2024-06-01 to 2024-06-28" in printed and "seasonal naive" in printed


def test_drivers_are_series_of_the_file_or_other_files():
    series, drivers = driven()
    series.join(drivers).to_parquet("all.parquet")
    series.to_parquet("share.parquet")
    drivers.to_parquet("drivers.parquet")
    for arguments in ("all.parquet --drivers Leader,noise", "share.parquet --drivers drivers.parquet"):
        assert "driver leader saves" in run(f"forecast {arguments} --out f.csv")
        assert_same(pd.read_csv("f.csv"), forecast(series, drivers=drivers))


@pytest.mark.parametrize(
    "arguments", ["sales.csv --known plan.csv", "both.csv --value-column sales --known promo"]
)
def test_a_long_table_gives_each_series_its_own_known_input(arguments):
    pd.read_csv("plan.csv").merge(pd.read_csv("sales.csv"), how="left").to_csv("both.csv", index=False)
    assert "known promo saves" in run(f"forecast {arguments} --horizon 7 --out f.csv")
    assert_same(pd.read_csv("f.csv"), forecast(SALES, 7, known=FLAGS.add_prefix("promo:")))


def test_a_job_over_the_same_files_gives_the_same_forecast(tmp_path):
    driven()[1].to_csv("drivers.csv")
    run("forecast sales.csv --drivers drivers.csv --known plan.csv --country GB --horizon 7 --out f.csv")
    files = {"source": "sales.csv", "drivers": "drivers.csv", "known": "plan.csv"}
    sources = "".join(f'{key} = {{ type = "file", path = "{name}" }}\n' for key, name in files.items())
    data = fetch_job(tmp_path, sources + 'country = "GB"').data
    assert_same(pd.read_csv("f.csv"), synthesise(data, Settings(horizon=7)).predict(data))


def test_a_plan_for_one_series_leaves_all_series_forecast():
    pd.read_csv("plan.csv").query("shop == 'shop0'").to_csv("plan.csv", index=False)
    run("forecast sales.csv --known plan.csv --out f.csv")
    assert list(pd.read_csv("f.csv")["series"]) == ["shop0", "shop1"]


def test_a_bad_series_is_printed_as_text_with_its_reason():
    SALES.assign(**{"[red]\x1b[2J": 1}).to_csv("wide.csv")
    printed = run("forecast wide.csv")
    assert "[red]\\x1b[2J: constant" in printed and "shop0" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "no file or folder absent.csv"),
        ("sales.csv --kind money", "auto, price, flow or balance"),
        ("sales.csv --series shop9", "no series 'shop9'"),
        ("sales.csv --drivers absent.csv", "no file 'absent.csv'"),
        ("sales.csv --known sales.csv", "told the answer"),
        ("sales.csv --out f.xlsx", r"\.csv or \.parquet"),
        ("sales.csv --out ./sales.csv", "would lose your data"),
        ("sales.csv --known plan.csv --out plan.csv", "would lose your data"),
        (". --out f.csv", "would be read as data"),
        ("sales.csv --out plan.csv/f.csv", "plan.csv is not a folder"),
        ("sales.csv --report plan.csv", r"name in \.html"),
    ],
)
def test_a_mistake_is_named_and_no_file_changes(arguments, message, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(NightcastError, match=message):
        run(f"forecast {arguments}")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
