import numpy as np
import pytest

from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.structure import grow_and_prune, neuron_bounds, neuron_statistics, remove, split
from nncore.training import AdamW


def table(rule, count, rng):
    inputs = rng.normal(size=(count, 4))
    labels = rule(inputs + rng.normal(0, 0.05, inputs.shape)).astype(int)
    return make_patterns(inputs, np.eye(2), labels)


def ring(inputs):
    return np.linalg.norm(inputs, axis=1) > 1.83


def line(inputs):
    return inputs[:, 0] > 0


def synthesis(rule, neurons, seed):
    rng = np.random.default_rng(seed)
    net, training, validation = (
        new_network((4, neurons, 2), rng),
        table(rule, 4000, rng),
        table(rule, 2000, rng),
    )
    return grow_and_prune(net, lambda: AdamW(rate=0.02), training, validation, rng, 0.3, epochs_per_round=5)


@pytest.mark.parametrize("seed", range(3))
def test_an_undersized_net_grows(seed):
    found = synthesis(ring, 2, seed)
    assert found.net.sizes[1] >= 5
    assert found.epochs[-1].validation_loss < 0.6 * found.epochs[0].validation_loss


@pytest.mark.parametrize("seed", range(3))
def test_an_oversized_net_shrinks(seed):
    found = synthesis(line, 100, seed)
    assert found.net.sizes[1] <= 50
    assert found.epochs[-1].validation_loss < 1.1 * found.epochs[0].validation_loss


def test_the_history_adds_up_to_the_final_size():
    found = synthesis(ring, 2, 0)
    steps = [c.count if c.action == "split" else -c.count for c in found.changes if c.accepted]
    assert 2 + sum(steps) == found.epochs[-1].neurons == found.net.sizes[1]


def trained_net_and_patterns():
    return synthesis(ring, 8, 0).net, table(ring, 500, np.random.default_rng(1))


def test_a_split_nearly_keeps_the_function():
    net, patterns = trained_net_and_patterns()
    wider = split(net, np.array([0]), np.random.default_rng(0))
    assert wider.sizes[1] == net.sizes[1] + 1
    assert np.abs(wider.outputs(patterns.inputs) - net.outputs(patterns.inputs)).mean() < 0.02


def test_a_constant_neuron_is_the_weakest_and_its_removal_changes_nothing():
    net, patterns = trained_net_and_patterns()
    hidden, output = net.copy().layers
    hidden[1] = [0, 0, 0, 0, 0.5]
    net = net.with_layers([hidden, output])
    found = neuron_statistics(net, patterns)
    assert found.strength[1] == 0
    narrower = remove(net, np.array([1]), found.mean)
    np.testing.assert_allclose(narrower.outputs(patterns.inputs), net.outputs(patterns.inputs), atol=1e-5)


def test_the_bounds_are_those_of_the_worked_example():
    assert neuron_bounds(1000, 10, 1) == pytest.approx((8.29, 110.27), abs=0.005)
