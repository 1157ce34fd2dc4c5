import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nncore.decision import comparator_tree, k_winners, maxnet, winner_take_all
from nncore.errors import SettingsError


@pytest.mark.parametrize("circuit", [maxnet, comparator_tree])
@pytest.mark.parametrize("count", [1, 2, 3, 7, 24])
def test_both_circuits_agree_with_winner_take_all(circuit, count):
    rng = np.random.default_rng(count)
    smooth, tied = rng.normal(size=(300, count)), rng.integers(3, size=(300, count)).astype(float)
    for outputs in (smooth, tied, 0.5 + 1e-9 * smooth, np.zeros((1, count))):
        assert_array_equal(circuit(outputs), winner_take_all(outputs))


def test_k_winners_come_strongest_first_and_ties_go_to_the_first():
    outputs = np.array([[0.1, 0.4, 0.1, 0.4], [0.7, 0.0, 0.2, 0.1]])
    assert k_winners(outputs, 3).tolist() == [[1, 3, 0], [0, 2, 3]]
    assert_array_equal(k_winners(outputs, 1)[:, 0], winner_take_all(outputs))
    assert k_winners(outputs, 9).shape == (2, 4)


@pytest.mark.parametrize("k", [0, -1, 1.5, "2"])
def test_k_must_be_a_count(k):
    with pytest.raises(SettingsError, match="1 or more"):
        k_winners(np.ones((1, 2)), k)
