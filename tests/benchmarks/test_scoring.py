import numpy as np
import pandas as pd
import pytest

from benchmarks import synthetic
from benchmarks.datasets import Case, to_long
from benchmarks.scoring import DECILES, LEVELS, columns, score_amounts, score_prices


@pytest.fixture
def sales():
    """Two ramps, tested on their last two windows of two days."""
    days = pd.date_range("2024-01-01", periods=14)
    wide = pd.DataFrame({"small": np.arange(14), "large": 10 * np.arange(14)}, days)
    return Case("sales", to_long(wide), days[9], horizon=2, refit=True)


def two_too_high(case):
    table = case.series[case.series["date"] > case.train_until]
    origin = case.origins[case.origins.searchsorted(table["date"]) - 1]
    return table.assign(origin=origin, **dict.fromkeys(columns(DECILES), table["value"] + 2))


def test_amounts_match_arithmetic_by_hand(sales):
    assert list(sales.origins.strftime("%d")) == ["10", "12"]
    assert score_amounts(sales, two_too_high(sales)) == pytest.approx(
        {
            "mase": (2 / 7 + 2 / 70) / 2,
            "wql": 2 / ((11.5 + 115) / 2),
            "series_wql": (2 / 11.5 + 2 / 115) / 2,
            "coverage80": 0,
        }
    )


def test_a_skipped_day_is_refused(sales):
    with pytest.raises(ValueError, match="1 of 8 tested days"):
        score_amounts(sales, two_too_high(sales).iloc[1:])


def test_a_late_origin_is_refused(sales):
    table = two_too_high(sales)
    with pytest.raises(ValueError, match="4 forecasts start later"):
        score_amounts(sales, table.assign(origin=table["date"] - pd.Timedelta(days=1)))


@pytest.mark.parametrize("horizon", [1, 5])
def test_the_rolling_quantiles_themselves_score_one(horizon):
    whole = synthetic.closes(1, 320)
    case = Case("closes", whole.series, whole.days[299], horizon)
    price = case.series.set_index("date")["value"]
    recent = np.log(price).diff(horizon).rolling(250)
    table = pd.DataFrame(
        {name: price * np.exp(recent.quantile(at)) for name, at in zip(columns(LEVELS), LEVELS, strict=True)}
    )
    table = table.assign(series="S0000", origin=price.index).shift(horizon).dropna().reset_index()
    assert score_prices(case, table)["loss"] == pytest.approx(1)
