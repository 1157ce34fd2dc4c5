"""How the forecasting nets are started and trained."""

import numpy as np

from nncore.arrays import Floats
from nncore.classes import Classes
from nncore.kernel import Patterns, make_patterns
from nncore.network import Network, new_network
from nncore.training import AdamW, Fit, Trainer, fit
from nncore.workers import in_parallel
from nncore.knobs import K

NETS = K.get("nets", 2)
MOST_EPOCHS = K.get("epochs", 30)


def class_patterns(inputs: Floats, target: Floats, classes: Classes) -> Patterns:
    return make_patterns(inputs, classes.soft_targets(), classes.labels(target))


def some_patterns(patterns: Patterns, which: slice) -> Patterns:
    return make_patterns(patterns.inputs[which], patterns.targets, patterns.labels[which])


def untrained_net(inputs: int, hidden: tuple[int, ...], classes: Classes, rng: np.random.Generator) -> Network:
    return new_network((inputs, *hidden, len(classes)), rng, output_bias=np.log(classes.shares))


def new_trainer(patterns: int) -> Trainer:
    return AdamW(rate=K.get("rate", 0.003), decay=K.get("decay", 0.1), batch=int(np.clip(patterns // 50, 32, 256)), averaging=K.get("avg", 0.01))


def train_nets(
    hidden: tuple[int, ...],
    classes: Classes,
    patterns: Patterns,
    seed: int,
    epochs: tuple[int, ...] = (MOST_EPOCHS,) * NETS,
    validation: Patterns | None = None,
) -> list[Fit]:
    """One net for each entry of `epochs`, side by side."""

    def train_one(number: int, most: int) -> Fit:
        rng = np.random.default_rng([seed, number])
        net = untrained_net(patterns.inputs.shape[1], hidden, classes, rng)
        return fit(net, new_trainer(len(patterns.labels)), patterns, rng, most, validation)

    return in_parallel(train_one, range(len(epochs)), epochs)
