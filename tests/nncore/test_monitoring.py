from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from nncore.monitoring import BASELINE_COLUMNS, live_scores, score_days, spread_factors
from nncore.table import LEVELS, QUANTILE_COLUMNS

NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])


def scored(actual, net=1.0, baseline=1.0, spread=1.0):
    """Scores of normal forecasts about zero; `actual` is series by days."""
    count, days = actual.shape
    rows = pd.DataFrame(
        {
            "series": np.repeat([f"s{index}" for index in range(count)], days),
            "date": np.tile(pd.date_range("2024-01-01", periods=days), count),
            "step": 1,
            "actual": actual.ravel(),
            "spread": spread,
            **dict(zip(QUANTILE_COLUMNS, NORMAL * net * spread, strict=True)),
            **dict(zip(BASELINE_COLUMNS, NORMAL * baseline, strict=True)),
        }
    )
    return score_days(rows)


def noise(count, days, seed=0):
    return np.random.default_rng(seed).standard_normal((count, days))


def test_skill_is_the_share_of_pinball_loss_saved():
    actual = noise(1, 100)

    def loss(scale):
        misses = [(level, y - q * scale) for y in actual[0] for level, q in zip(LEVELS, NORMAL, strict=True)]
        return sum(level * miss if miss > 0 else (level - 1) * miss for level, miss in misses)

    job, by_series = live_scores(scored(actual, baseline=3))
    assert job.skill == pytest.approx(1 - loss(1) / loss(3)) == by_series["s0"].skill
    assert job.coverage_90 == pytest.approx(np.mean(np.abs(actual) <= NORMAL[-2]))
    assert job.days == 100


def test_sound_forecasts_of_hundreds_of_series_raise_no_drift():
    assert not any(live_scores(scored(noise(500, 30, seed)))[0].drifted for seed in range(10))


def test_a_shifted_series_drifts_alone():
    actual = noise(300, 60)
    actual[7, -10:] += 5
    _, by_series = live_scores(scored(actual))
    assert [name for name, scores in by_series.items() if scores.drifted] == ["s7"]


def test_skill_is_lost_only_on_evidence():
    assert live_scores(scored(noise(20, 60), net=2))[0].lost_skill
    assert not live_scores(scored(noise(20, 10), net=2))[0].lost_skill
    assert not live_scores(scored(noise(1, 60), net=1.05))[0].lost_skill


def test_spread_moves_part_of_the_way_and_further_with_more_days():
    few, many = (np.mean(list(spread_factors(scored(noise(20, days) * 1.4)).values())) for days in (10, 120))
    assert 1 < few < 1.1 < many < 1.4
    assert np.mean([abs(factor - 1) for factor in spread_factors(scored(noise(50, 120))).values()]) < 0.03


def test_spread_does_not_compound_on_intervals_already_widened():
    actual = noise(5, 120) * 1.4
    assert spread_factors(scored(actual, spread=1.3)) == spread_factors(scored(actual))


def test_forecasts_without_width_give_no_figures():
    assert live_scores(scored(np.zeros((2, 30)), net=0, baseline=0)) == (None, {})
