import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nncore.errors import DivergenceError
from nncore.presets import BUDGETS
from nncore.trainers import TRAINERS, GradientDescent
from nncore.training import AdamW, fit
from tests.support import plain_net
from tests.support.plain_net import neuron, points


def test_adamw_matches_the_published_algorithm():
    net, patterns = plain_net.problem((3, 4, 2), output="softmax", count=40)
    decays = np.concatenate([np.tile([1] * (len(layer.T) - 1) + [0], len(layer)) for layer in net.layers])
    weights, average, first, second = net.weights.astype(float), 0, 0, 0
    rng = np.random.default_rng(0)
    batches = [rows for _ in range(2) for rows in rng.permutation(40).reshape(-1, 10)]
    for t, rows in enumerate(batches, 1):
        slope = plain_net.gradient(net, weights, patterns, rows)
        first, second = 0.9 * first + 0.1 * slope, 0.99 * second + 0.01 * slope**2
        step = first / (1 - 0.9**t) / np.sqrt(second / (1 - 0.99**t))
        weights = weights - 0.05 * (step + 0.2 * decays * weights)
        average += max(0.4, 3 / (t + 2)) * (weights - average)
    trainer = AdamW(rate=0.05, decay=0.2, batch=10, averaging=0.4)
    assert_allclose(plain_net.weights_by_epoch(net, trainer, patterns, 2)[-1], average, atol=2e-4)


def test_early_stopping_keeps_the_best_epoch_and_leaves_the_given_net_alone():
    # The output runs 0.4, 0.72, 0.976, 1.18, ... on its way to 2; validation wants 1.
    net, rng = neuron(0, 0), np.random.default_rng(0)
    found = fit(net, GradientDescent(0.1), points((1, 2)), rng, 50, points((1, 1)), patience=2)
    assert (found.best_epoch, len(found.history)) == (3, 5)
    assert_allclose(found.net.weights, [0.488, 0.488], rtol=1e-5)
    assert_array_equal(net.weights, [0, 0])


def test_training_stops_at_its_goal():
    found = fit(neuron(0, 0), GradientDescent(0.25), points((1, 2)), np.random.default_rng(0), 50, goal=0.04)
    assert [epoch.training_loss for epoch in found.history] == [0.5, 0.125, 0.03125]


@pytest.mark.parametrize(
    "name", ["gradient-descent", "search-then-converge", "backpropagation", "delta", "adamw"]
)
def test_divergence_names_the_trainer_and_the_epoch(name):
    net, patterns = plain_net.problem((3, 2))
    with pytest.raises(DivergenceError, match=rf"trainer {name} diverged in epoch \d+; lower its rate"):
        fit(net, TRAINERS[name](rate=1000), patterns, np.random.default_rng(0), 100)


def test_patterns_must_fit_the_net():
    with pytest.raises(ValueError, match="3 inputs and 2 targets"):
        fit(neuron(0, 0), AdamW(), plain_net.problem((3, 2))[1], np.random.default_rng(0), 1)


def test_every_trainer_that_a_user_can_name_exists():
    assert set(BUDGETS) == set(TRAINERS)
