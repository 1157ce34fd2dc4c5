"""Each quick routine beside the plain loop that it stands for."""

import numpy as np
import pytest

from nncore.inputs.smoothing import average, centred_sum, held, shifted


def gapped(length, rows_seen):
    rng = np.random.default_rng(length)
    values = rng.normal(size=(3, length)).astype(np.float32)
    seen = (rng.random((rows_seen, length)) < 0.7).astype(np.float32)
    seen[:, 0] = 1
    return values, seen


@pytest.mark.parametrize("rows_seen", [1, 3])
@pytest.mark.parametrize("half_life", [2, 365])
@pytest.mark.parametrize("length", [1, 16, 700, 1100])
def test_the_average_weighs_each_seen_day_by_its_age(length, half_life, rows_seen):
    values, seen = gapped(length, rows_seen)
    age = np.arange(length)[None] - np.arange(length)[:, None]
    weights = (age >= 0) * 0.5 ** (np.abs(age) / half_life)
    expected = (values * seen) @ weights / (seen @ weights)
    np.testing.assert_allclose(average(values, half_life, seen), expected, atol=1e-4)
    np.testing.assert_allclose(average(values, half_life), values @ weights / weights.sum(axis=0), atol=1e-4)


@pytest.mark.parametrize("rows_seen", [1, 3])
@pytest.mark.parametrize("period", [1, 7])
def test_a_gap_holds_the_value_a_period_before(period, rows_seen):
    values, seen = gapped(70, rows_seen)
    expected = values.copy()
    for day in range(period, 70):
        expected[:, day] = np.where(seen[:, day], values[:, day], expected[:, day - period])
    np.testing.assert_array_equal(held(values, seen, period), expected)


@pytest.mark.parametrize("reach", [3, 14, 24])
@pytest.mark.parametrize("length", [7, 100])
def test_a_centred_sum_stops_at_the_ends(length, reach):
    values, _ = gapped(length, 1)
    expected = [values[:, max(day - reach, 0) : day + reach + 1].sum(axis=1) for day in range(length)]
    np.testing.assert_allclose(centred_sum(values, reach), np.transpose(expected), atol=1e-4)


@pytest.mark.parametrize("steps", [-364, -3, 0, 3, 364])
def test_a_shift_repeats_the_ends(steps):
    values, _ = gapped(20, 1)
    np.testing.assert_array_equal(shifted(values, steps), values[:, (np.arange(20) - steps).clip(0, 19)])
