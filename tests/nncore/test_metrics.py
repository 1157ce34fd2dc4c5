import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nightcast import Forecaster
from nncore.metrics import chance_above, covered, mean_of, pinball
from nncore.table import LEVELS, QUANTILE_COLUMNS
from tests.support.series import sales

RANDOM = np.random.default_rng(0)
QUANTILES = np.sort(RANDOM.normal(size=(200, len(LEVELS))), axis=1)
ACTUAL = RANDOM.normal(size=200)
NORMAL = stats.norm.ppf(LEVELS, 10, 2)[None]


def test_pinball_matches_its_definition():
    plain = [
        np.mean([max(level * (y - q), (level - 1) * (y - q)) for level, q in zip(LEVELS, row, strict=True)])
        for y, row in zip(ACTUAL, QUANTILES, strict=True)
    ]
    np.testing.assert_allclose(pinball(ACTUAL, QUANTILES), plain)


@pytest.mark.parametrize(("share", "low", "high"), [(0.8, "q10", "q90"), (0.9, "q05", "q95")])
def test_coverage_uses_the_central_interval(share, low, high):
    table = pd.DataFrame(QUANTILES, columns=QUANTILE_COLUMNS)
    assert list(covered(ACTUAL, QUANTILES, share)) == list(pd.Series(ACTUAL).between(table[low], table[high]))


def test_the_mean_follows_a_skewed_distribution():
    assert mean_of(NORMAL) == pytest.approx(10)
    assert mean_of(stats.expon.ppf(LEVELS)[None]) == pytest.approx(1, abs=0.02)


def test_the_chance_of_a_rise_follows_the_distribution_and_is_never_certain():
    values = np.linspace(-10, 30, 81)
    chances = chance_above(values, NORMAL.repeat(len(values), axis=0))
    np.testing.assert_allclose(chances, stats.norm.sf(values, 10, 2), atol=0.01)
    assert chances.min() > 0 and chances.max() < 1


def test_a_backtests_scores_can_be_recomputed_from_its_table():
    series = sales(2)
    result = Forecaster(3, kind="flow").backtest(series, "2024-03-01")
    table, scores = result.table.assign(actual=result.actual), result.verification.scores["net"]
    error = table["actual"] - table["q50"]
    naive = series[:"2024-03-01"].diff(7).abs().mean()
    assert scores.mase == pytest.approx((error.abs() / table["series"].map(naive)).mean())
    assert scores.coverage_80 == pytest.approx(table["actual"].between(table["q10"], table["q90"]).mean())
    next_day = table.assign(squared=error**2).query("step == 1").groupby("series")
    assert scores.nmse_one_step == pytest.approx(
        (next_day["squared"].mean() / next_day["actual"].var(ddof=0)).mean()
    )
