import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from nightcast import Forecaster, NightcastError
from nightcast.forecaster import DataWarning
from nncore.table import QUANTILE_COLUMNS
from tests.support.series import days_of, forecast, long, promoted, sales

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

SALES = sales(2)
SHAPES = {
    "date column": lambda: SALES.reset_index(),
    "long": lambda: long(SALES),
    "shuffled": lambda: long(SALES).sample(frac=1, random_state=0),
    "Nixtla": lambda: long(SALES, ("unique_id", "ds", "y")).assign(price=lambda rows: rows.index % 5),
    "two index levels": lambda: SALES.stack(),
    "east of UTC": lambda: SALES.tz_localize("Asia/Tokyo"),
    "west of UTC, late": lambda: SALES.shift(23, freq="h").tz_localize("America/Los_Angeles"),
    "periods": lambda: SALES.to_period("D"),
    "text dates": lambda: SALES.set_axis(SALES.index.strftime("%d.%m.%Y")),
    "nullable integers": lambda: SALES.astype("Int64"),
}


@pytest.fixture(scope="module")
def fitted():
    return Forecaster(horizon=3).fit(SALES)


def test_the_table_has_the_promised_columns(fitted):
    table = fitted.predict()
    quantiles = "q01 q05 q10 q20 q30 q40 q50 q60 q70 q80 q90 q95 q99".split()  # noqa: SIM905
    assert list(table) == ["series", "origin", "date", "step", *quantiles, "mean", "p_up"]
    assert list(table["series"]) == ["shop0"] * 3 + ["shop1"] * 3
    assert days_of(table, "shop1") == ["2024-06-29", "2024-06-30", "2024-07-01"]
    assert (table["origin"] == "2024-06-28").all() and list(table["step"]) == [1, 2, 3] * 2


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_frame_gives_the_same_forecast(fitted, shape):
    frame = SHAPES[shape]()
    pd.testing.assert_frame_equal(forecast(frame, 3), fitted.predict(), check_exact=True)
    assert frame.equals(SHAPES[shape]())


def test_reading_options_settle_what_a_message_asks(fitted):
    receipts = pd.concat([SALES / 2, SALES / 4, SALES / 4])
    with pytest.raises(NightcastError, match="duplicates"):
        Forecaster(3).fit(receipts)
    pd.testing.assert_frame_equal(Forecaster(3).fit(receipts, duplicates="sum").predict(), fitted.predict())


@pytest.mark.parametrize("new_days", [1, 6])
def test_new_days_alone_update_like_the_whole_history(new_days):
    first, second = (Forecaster(3).fit(SALES.iloc[:-new_days]) for _ in range(2))
    record = first.model.record
    table = first.update(SALES.iloc[-new_days:]).predict()
    pd.testing.assert_frame_equal(table, second.update(SALES).predict(), check_exact=True)
    assert (table["origin"] == "2024-06-28").all() and first.model.record == record


def test_an_update_without_new_days_changes_nothing():
    forecaster = Forecaster(3).fit(SALES)
    before = forecaster.predict()
    pd.testing.assert_frame_equal(forecaster.update(SALES).predict(), before, check_exact=True)


def test_an_update_takes_corrections_new_series_and_longer_plans():
    series, flags = promoted(3)
    forecaster = Forecaster(14).fit(series.iloc[:-7, :2], known=flags.iloc[:-20])
    series.iloc[-10, 0] = 123.0
    table = forecaster.update(series, known=flags.iloc[-20:]).predict()
    assert set(table["series"]) == set(series) and forecaster.problems == {}
    pd.testing.assert_series_equal(forecaster.data.table()["value"], long(series)["value"])


def test_a_series_left_behind_by_updates_is_reported_also_after_loading(tmp_path):
    forecaster = Forecaster().fit(SALES.iloc[:-10])
    with pytest.warns(DataWarning, match="shop1: stale"):
        forecaster.update(SALES["shop0"]).save(tmp_path / "model")
    loaded = Forecaster.load(tmp_path / "model")
    assert list(loaded.problems) == ["shop1"] and list(loaded.predict()["series"]) == ["shop0"]


def test_a_failed_update_loses_nothing(fitted):
    before = fitted.predict()
    with pytest.raises(NightcastError):
        fitted.update(SALES.reset_index(drop=True))
    pd.testing.assert_frame_equal(fitted.predict(), before)


def test_the_plot_draws_the_forecast(fitted):
    (line,) = (trace for trace in fitted.plot("shop1").data if trace.name == "Forecast")
    np.testing.assert_allclose(line.y, fitted.predict()["q50"][3:])
    with pytest.raises(NightcastError, match="'shop9'"):
        fitted.plot("shop9")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Forecaster(0), "horizon is 0"),
        (lambda: Forecaster(horizen=3), "no option 'horizen'; there are horizon"),
        (lambda: Forecaster().predict(), "call fit or load first"),
        (lambda: Forecaster().fit(None), "not NoneType"),
        (lambda: Forecaster().fit(SALES, known=SALES * np.nan), "known: There are no values"),
        (lambda: Forecaster().fit(SALES, horizon=3), "no option 'horizon'"),
        (lambda: Forecaster(country="Narnia").fit(SALES), "ISO 3166"),
        (lambda: Forecaster().backtest(SALES, "01/02/2024"), "such as 2024-01-31"),
        (lambda: Forecaster().backtest(SALES, "2024-06-28"), "no days after 2024-06-28"),
        (lambda: Forecaster().backtest(SALES, "2024-01-31", 0), "refit_every is 0"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(NightcastError, match=message):
        mistake()


USERS_SCRIPT = """
import sys
import pandas as pd
import storage
from nightcast import Forecaster

frame = pd.read_csv("sales.csv")
Forecaster(3, country="GB").fit(frame).update(frame).save("model")
forecaster = Forecaster.load("model")
forecaster.predict().to_parquet("forecast.parquet")
assert forecaster.plot().data and len(forecaster.likeliest())
assert len(forecaster.backtest(frame, "2024-06-01").table)
import flows, tasks
assert storage.MINE and sys.modules["storage"].MINE and flows.MINE and tasks.MINE
assert forecaster.plot("shop0").data and sys.modules["tasks"] is tasks
assert not {"prefect", "mlflow", "sklearn"} & set(sys.modules)
"""


def test_a_script_beside_the_users_own_modules_can_use_everything(tmp_path):
    for name in ("tasks", "storage", "flows"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    (tmp_path / "script.py").write_text(USERS_SCRIPT)
    SALES.to_csv(tmp_path / "sales.csv")
    subprocess.run([sys.executable, "-W", "error::RuntimeWarning", "script.py"], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(
        pd.read_parquet(tmp_path / "forecast.parquet")[QUANTILE_COLUMNS],
        forecast(SALES, 3, country="GB")[QUANTILE_COLUMNS],
    )


def test_a_loaded_forecaster_fits_again_with_its_holidays(tmp_path):
    original = Forecaster(country="GB").fit(SALES)
    original.save(tmp_path / "model")
    again = Forecaster.load(tmp_path / "model").fit(SALES)
    assert again.data.digest() == original.data.digest() != Forecaster().fit(SALES).data.digest()
