"""One linear neuron learns 1 -> 2. Its weight and bias stay equal, and each has the gradient `2w - 2`."""

from numpy.testing import assert_allclose

from nncore.trainers import AdaptiveMomentum, BoldDriver, GradientDescent, SearchThenConverge
from tests.support.plain_net import neuron, points, weights_by_epoch


def path(trainer, epochs):
    return weights_by_epoch(neuron(0, 0), trainer, points((1, 2)), epochs)[:, 0]


def test_gradient_descent():
    assert_allclose(path(GradientDescent(0.1), 2), [0.2, 0.2 + 0.1 * 1.6], rtol=1e-6)


def test_search_then_converge_divides_the_rate():
    expected = [0.2, 0.2 + 0.1 / 2 * 1.6, 0.28 + 0.1 / 3 * 1.44]
    assert_allclose(path(SearchThenConverge(0.1, search=1), 3), expected, rtol=1e-6)


def test_bold_driver_undoes_a_worse_epoch_and_speeds_up_after_a_better_one():
    assert_allclose(path(BoldDriver(1.2), 3), [0, 0.6 * 2, 1.2 - 0.63 * 0.4], rtol=1e-6)


def test_adaptive_momentum_adds_its_last_move():
    assert_allclose(path(AdaptiveMomentum(0.1, momentum=0.5), 2), [0.2, 0.2 + 0.1 + 0.105 * 1.6], rtol=1e-6)


def test_adaptive_momentum_forgets_an_undone_move():
    # The second move, 0.9 * 0.8 + 0.42 * 0.4, overshoots.
    assert_allclose(path(AdaptiveMomentum(0.4), 3), [0.8, 0.8, 0.8 + 0.21 * 0.4], rtol=1e-6)
