import numpy as np
import pytest
from numpy.testing import assert_allclose

from nncore.kernel import make_patterns
from nncore.network import Network
from nncore.trainers.batch import downhill
from nncore.training import loss_of
from tests.support import plain_net


@pytest.mark.parametrize("output", ["softmax", "sigmoid", "linear"])
@pytest.mark.parametrize("hidden", ["relu", "tanh", "sigmoid"])
@pytest.mark.parametrize("sizes", [(3, 2), (3, 4, 2), (2, 5, 3, 4)])
def test_loss_and_gradient_match_central_differences(sizes, hidden, output):
    net, patterns = plain_net.problem(sizes, hidden, output, slope=1.7)
    loss, direction = downhill(net, patterns)
    assert loss == pytest.approx(plain_net.loss(net, net.weights, patterns), rel=1e-4)
    assert_allclose(-direction, plain_net.gradient(net, net.weights, patterns), atol=2e-5)


@pytest.mark.parametrize("count", [1, 255, 256, 257, 700])
def test_a_short_last_batch_counts_like_the_rest(count):
    net, patterns = plain_net.problem((3, 4, 5), "relu", "softmax", count)
    assert loss_of(net, patterns) == pytest.approx(plain_net.loss(net, net.weights, patterns), rel=1e-4)
    assert_allclose(-downhill(net, patterns)[1], plain_net.gradient(net, net.weights, patterns), atol=2e-5)


@pytest.mark.parametrize("output", ["softmax", "sigmoid", "linear"])
@pytest.mark.parametrize("hidden", ["relu", "tanh", "sigmoid"])
def test_prediction_without_the_compiler_is_the_same_net(hidden, output):
    net, patterns = plain_net.problem((3, 5, 4, 2), hidden, output, slope=0.6)
    assert_allclose(
        net.outputs(patterns.inputs), plain_net.outputs(net, net.weights, patterns.inputs), atol=1e-6
    )


def test_cross_entropy_survives_huge_sums():
    net = Network((1, 2), np.array([1000, 0, -1000, 0], np.float32))
    loss, direction = downhill(net, make_patterns(np.ones((1, 1)), np.array([[0, 1]])))
    assert loss == pytest.approx(2000)
    assert_allclose(direction, [-1, -1, 1, 1], atol=1e-5)


def test_cross_entropy_of_many_even_classes_does_not_overflow():
    net = Network((1, 500), np.zeros(1000, np.float32))
    patterns = make_patterns(np.ones((256, 1)), np.eye(500), np.arange(256))
    assert loss_of(net, patterns) == pytest.approx(np.log(500), rel=1e-5)
