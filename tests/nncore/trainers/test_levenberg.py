import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, least_squares

from nncore.errors import SettingsError
from nncore.kernel import make_patterns
from nncore.trainers import LevenbergMarquardt
from nncore.trainers.levenberg import normal_equations
from nncore.training import fit
from tests.support import plain_net
from tests.support.plain_net import neuron, points, weights_by_epoch


def misses_of(net, patterns):
    return lambda weights: (plain_net.outputs(net, weights, patterns.inputs) - patterns.targets).ravel()


@pytest.mark.parametrize("output", ["linear", "sigmoid"])
@pytest.mark.parametrize("sizes", [(3, 1), (3, 4, 1), (2, 3, 3, 2)])
def test_normal_equations_match_scipys_jacobian(sizes, output):
    net, patterns = plain_net.problem(sizes, "sigmoid", output, count=1100)
    misses, weights = misses_of(net, patterns), net.weights.astype(float)
    jacobian = approx_fprime(weights, misses)
    curvature, gradient = normal_equations(net, patterns)
    assert_allclose(curvature, jacobian.T @ jacobian, rtol=1e-3, atol=1e-3)
    assert_allclose(gradient, jacobian.T @ misses(weights), rtol=1e-3, atol=1e-3)


def test_it_reaches_scipys_minimum():
    net, patterns = plain_net.problem((2, 2, 1), count=200)
    rng = np.random.default_rng(1)
    truth = plain_net.outputs(net, net.weights * 2, patterns.inputs)
    patterns = make_patterns(patterns.inputs, truth + rng.normal(0, 0.02, truth.shape))
    scipys = least_squares(misses_of(net, patterns), net.weights.astype(float), method="lm")
    ours = fit(net, LevenbergMarquardt(), patterns, rng, 200)
    assert ours.history[-1].training_loss == pytest.approx(scipys.cost / 200, rel=1e-3)
    assert_allclose(
        ours.net.outputs(patterns.inputs), plain_net.outputs(net, scipys.x, patterns.inputs), atol=3e-3
    )


def test_a_gain_cuts_the_damping_tenfold():
    trainer = LevenbergMarquardt()
    assert_allclose(weights_by_epoch(neuron(0, 0), trainer, points((1, 2)), 1)[0], 2 / 2.01, rtol=1e-6)
    assert trainer.damping == pytest.approx(0.001)


def test_a_loss_is_retried_with_more_damping():
    # From the sigmoid's flat end the first steps overshoot to the other end, where the miss is larger.
    trainer = LevenbergMarquardt(damping=1e-4)
    output, damping = 1 / (1 + np.exp(4)), 1e-2
    slope = output * (1 - output)
    step = slope * (0.2 - output) / (2 * slope**2 + damping)
    path = weights_by_epoch(neuron(-2, -2, "sigmoid"), trainer, points((1, 0.2)), 1)
    assert_allclose(path[0], -2 + step, rtol=1e-4)
    assert trainer.damping == pytest.approx(damping / 10)


def test_a_large_net_is_refused():
    net, patterns = plain_net.problem((50, 60, 1))
    with pytest.raises(SettingsError, match=r"50-60-1 net is too large .* 3,121 weights"):
        fit(net, LevenbergMarquardt(), patterns, np.random.default_rng(0), 1)
