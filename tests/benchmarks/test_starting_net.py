import numpy as np
import pytest

from benchmarks import starting_net as training
from nncore.inputs.starting_net import shipped_starting_net


@pytest.fixture(scope="module")
def unseen():
    return training.lessons(training.made_windows(25, np.random.default_rng(1)))


def loss(net, lessons):
    columns = lessons.columns.T[[lessons.keys.index(key) for key in net.keys]].astype(np.float32)
    weights = net.network.outputs(net.inputs(columns)).T
    moves, widths = np.split(weights * columns[: len(weights)], [net.moving])
    return training.loss_and_slopes(lessons.facts, moves.sum(axis=0), widths.sum(axis=0))[0].mean()


def test_the_slopes_are_those_of_the_loss(unseen):
    at, nudge = np.random.default_rng(0).normal(0, 0.5, (2, len(unseen.facts))), 1e-6
    _, *slopes = training.loss_and_slopes(unseen.facts, *at)
    for way, slope in zip(np.eye(2)[:, :, None] * nudge, slopes, strict=True):
        up, down = (training.loss_and_slopes(unseen.facts, *(at + move))[0] for move in (way, -way))
        assert np.isclose((up - down) / 2 / nudge, slope, atol=1e-3).mean() > 0.999


def test_training_helps_on_other_panels_and_the_shipped_net_is_better_still(unseen):
    untrained, brief = (training.starting_net(40, steps) for steps in (0, 300))
    assert loss(shipped_starting_net(), unseen) < loss(brief, unseen) < 0.97 * loss(untrained, unseen)
    assert brief.keys == shipped_starting_net().keys
