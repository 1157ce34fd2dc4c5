import numpy as np
import pytest
from scipy import stats

from nncore.significance import mean_gain


def false_claims(draw, days, horizon):
    rng = np.random.default_rng(0)
    return np.mean([mean_gain(draw(rng), days, horizon).p_value < 0.05 for _ in range(500)])


def test_independent_days_give_about_the_t_test():
    gains = np.random.default_rng(0).normal(0.03, 1, 5000)
    found, plain = mean_gain(gains, np.arange(5000), 1), stats.ttest_1samp(gains, 0)
    low, high = plain.confidence_interval(0.9)
    assert found.mean == pytest.approx(gains.mean())
    assert found.margin == pytest.approx((high - low) / 2, rel=0.15)
    assert found.p_value == pytest.approx(plain.pvalue / 2, abs=0.02)


@pytest.mark.parametrize("days", [10, 200])
def test_luck_passes_one_time_in_twenty(days):
    assert 0.02 < false_claims(lambda rng: rng.normal(size=days), np.arange(days), 1) < 0.08


def test_overlapping_forecasts_are_not_counted_as_independent():
    def overlapping(rng):
        return np.convolve(rng.normal(size=309), np.ones(10), "valid")

    assert false_claims(overlapping, np.arange(300), 10) < 0.09


def test_copies_of_a_series_add_no_evidence():
    gains, days = np.random.default_rng(0).normal(0.1, 1, 100), np.arange(100)
    alone, together = mean_gain(gains, days, 1), mean_gain(np.tile(gains, 50), np.tile(days, 50), 1)
    assert together.p_value == pytest.approx(alone.p_value)


@pytest.mark.parametrize("count", [0, 1])
def test_a_single_day_proves_nothing(count):
    assert mean_gain(np.ones(count), np.arange(count), 1).p_value == 1
