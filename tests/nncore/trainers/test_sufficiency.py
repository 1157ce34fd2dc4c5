"""FORECAST's rules. Actualisation, the seventh, is tested with the presets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nncore.kernel import make_patterns
from nncore.network import Network
from nncore.trainers import BatchSufficiency, Sufficiency
from nncore.training import fit
from tests.support import plain_net

MARGINS = (0.3, 0.1)  # for three outputs, the squared misses may sum to 0.09 + 2 * 0.01
BOTH_MODES = pytest.mark.parametrize("rule", [Sufficiency, BatchSufficiency])


def trained(trainer, outputs, labels=(0,), epochs=1):
    """A net that answers `outputs` to everything, so that only its biases learn."""
    weights = np.column_stack([np.zeros(3), outputs]).astype(np.float32).ravel()
    patterns = make_patterns(np.zeros((len(labels), 1)), np.eye(3), np.array(labels))
    net = Network((1, 3), weights, output_activation="linear")
    found = fit(net, trainer, patterns, np.random.default_rng(0), epochs)
    return found.net.weights[1::2], len(found.history)


@BOTH_MODES
def test_a_recognised_pattern_changes_nothing_and_ends_training(rule):
    trainer = rule(margins=MARGINS)
    outputs, epochs = trained(trainer, [0.9, 0.25, 0], epochs=9)
    assert_allclose(outputs, [0.9, 0.25, 0])
    assert (epochs, trainer.skipped) == (1, [1.0])


@BOTH_MODES
def test_only_outputs_outside_their_zone_learn(rule):
    outputs, _ = trained(rule(0.5, MARGINS, trials=(1,)), [0.8, 0.6, 0.05])
    assert_allclose(outputs, [0.8, 0.3, 0.05], rtol=1e-6)


def test_recognition_needs_the_right_winner_however_small_the_error():
    outputs, _ = trained(Sufficiency(0.5, (0.49, 0.49), trials=(1,)), [0.5, 0.55, 0])
    assert_allclose(outputs, [0.75, 0.275, 0], rtol=1e-6)


@BOTH_MODES
def test_the_first_step_is_the_best_of_three(rule):
    trainer = rule(0.6, MARGINS)
    outputs, _ = trained(trainer, [0, 1, 0])
    assert trainer.steps == [pytest.approx(0.9)]
    assert_allclose(outputs, [0.9, 0.1, 0], rtol=1e-5)


def test_batch_mode_adds_up_errors_at_frozen_weights_and_online_mode_does_not():
    batch, online = (
        trained(rule(0.2, MARGINS, trials=(1,)), [0, 0, 0], labels=(0, 0))[0][0]
        for rule in (BatchSufficiency, Sufficiency)
    )
    assert (batch, online) == pytest.approx((0.2, 0.2 + 0.2 * 0.8))


def test_the_step_holds_while_the_error_falls_and_then_halves_down_to_a_floor():
    net, patterns = plain_net.problem((2, 3, 3), "sigmoid", "sigmoid", count=60)
    patterns = make_patterns(patterns.inputs, np.eye(3), patterns.targets.argmax(axis=1))
    trainer = Sufficiency(margins=MARGINS)
    losses = [
        epoch.training_loss for epoch in fit(net, trainer, patterns, np.random.default_rng(0), 80).history
    ]
    steps, floor = trainer.steps, trainer.steps[0] / 100
    for epoch in range(2, 80):
        fell = losses[epoch - 1] < losses[epoch - 2] * 0.9999
        assert steps[epoch] == pytest.approx(steps[epoch - 1] if fell else max(steps[epoch - 1] / 2, floor))
    assert steps[-1] == pytest.approx(floor)
