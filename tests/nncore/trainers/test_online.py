import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nncore.kernel import make_patterns
from nncore.network import Network
from nncore.trainers import Backpropagation, Delta, Perceptron
from tests.support import plain_net
from tests.support.plain_net import neuron, points, weights_by_epoch


def test_backpropagation_matches_a_plain_loop_over_shuffled_patterns():
    net, patterns = plain_net.problem((3, 4, 3, 2), "sigmoid", "sigmoid", count=6)
    weights, move, rng = net.weights.astype(float), 0, np.random.default_rng(0)
    for row in [*rng.permutation(6), *rng.permutation(6)]:
        move = 0.7 * move - 0.5 * plain_net.gradient(net, weights, patterns, [row])
        weights = weights + move
    assert_allclose(weights_by_epoch(net, Backpropagation(0.5, 0.7), patterns, 2)[-1], weights, atol=1e-4)


@pytest.mark.parametrize(("output", "expected"), [("step", [0, 0.5]), ("sign", [1, 1])])
def test_the_perceptron_rule_moves_only_after_a_mistake(output, expected):
    path = weights_by_epoch(neuron(-1, 0, output), Perceptron(0.5), points((2, 1)), 2)
    assert_array_equal(path, [expected, expected])


def test_the_perceptron_learns_and():
    inputs, truth = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0], [0], [0], [1]])
    net = Network((2, 1), np.zeros(3, np.float32), output_activation="step")
    net.weights[:] = weights_by_epoch(net, Perceptron(1), make_patterns(inputs, truth), 20)[-1]
    assert_array_equal(net.outputs(inputs.astype(float)), truth)


@pytest.mark.parametrize(("output", "target"), [("linear", -1), ("sign", -1), ("step", 0)])
def test_the_delta_rule_follows_the_weighted_sum_even_when_the_answer_is_right(output, target):
    # The sum is -2 and aims at -1.
    path = weights_by_epoch(neuron(-1, 0, output), Delta(0.1), points((2, target)), 1)
    assert_allclose(path[0], [-0.8, 0.1], rtol=1e-6)
