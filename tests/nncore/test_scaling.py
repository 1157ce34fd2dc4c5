import numpy as np
import pytest
from numpy.testing import assert_allclose

from nncore.scaling import Scaler

SKEWED = np.random.default_rng(0).lognormal(size=(5000, 2))


def test_min_max_is_a_line_that_runs_on_past_the_sample():
    scaler = Scaler.of(np.array([[10.0], [12], [20]]), "min-max")
    assert_allclose(scaler.scaled(np.array([[5.0], [12], [25]]))[:, 0], [-0.5, 0.2, 1.5])


def test_equalising_makes_a_skewed_column_uniform():
    levels = np.linspace(0.1, 0.9, 9)
    assert_allclose(
        np.quantile(Scaler.of(SKEWED, "equalising").scaled(SKEWED)[:, 1], levels), levels, atol=0.005
    )


@pytest.mark.parametrize("scaling", ["min-max", "equalising"])
def test_scaling_can_be_undone(scaling):
    scaler = Scaler.of(SKEWED[:100], scaling)
    assert_allclose(scaler.restored(scaler.scaled(SKEWED)), SKEWED, rtol=1e-4)


@pytest.mark.parametrize("scaling", ["min-max", "equalising"])
def test_a_constant_column_stays_finite(scaling):
    assert np.isfinite(Scaler.of(np.full((9, 1), 3.0), scaling).scaled(np.array([[2.0], [3], [4]]))).all()
