"""How the forecasting nets are started and trained."""

import numpy as np

from nncore.arrays import Floats
from nncore.classes import Classes
from nncore.coding import Coding
from nncore.kernel import Patterns, make_patterns
from nncore.network import Network, new_network
from nncore.presets import BUDGETS, Design
from nncore.threads import in_parallel
from nncore.trainers import trainer_for
from nncore.training import AdamW, Fit, Trainer, fit

NETS = 2
_RATE, _DECAY, _AVERAGING = 0.008, 0.1, 0.01


def coded_patterns(coding: Coding, inputs: Floats, target: Floats, classes: Classes) -> Patterns:
    return make_patterns(coding.net_inputs(inputs), *coding.net_targets(target, classes))


def untrained_net(
    inputs: int, hidden: tuple[int, ...], coding: Coding, classes: Classes, rng: np.random.Generator
) -> Network:
    design, bias = coding.design, coding.resting_bias(classes)
    sizes = (inputs, *hidden, len(bias))
    return new_network(sizes, rng, bias, design.activation, design.output, design.slope, design.uniform)


def new_trainer(design: Design, patterns: int) -> Trainer:
    return trainer_for(design, AdamW(_RATE, _DECAY, int(np.clip(patterns // 50, 32, 256)), _AVERAGING))


def train_nets(
    hidden: tuple[int, ...],
    coding: Coding,
    classes: Classes,
    patterns: Patterns,
    seed: int,
    epochs: tuple[int, ...] | None = None,
    validation: Patterns | None = None,
    most_shown: int | None = None,
) -> list[Fit]:
    """One net for each entry of `epochs`, side by side; by default, as the design says.

    `most_shown` cuts the usual budget to the epochs that show so many patterns.
    """
    design = coding.design
    budget, patience = BUDGETS[design.trainer]
    if most_shown:
        budget = min(budget, -(-most_shown // len(patterns.labels)))
    epochs = epochs or (design.epochs or budget,) * (NETS if design.ensemble else 1)

    def train_one(number: int, most: int) -> Fit:
        rng = np.random.default_rng([seed, number])
        net = untrained_net(patterns.inputs.shape[1], hidden, coding, classes, rng)
        trainer = new_trainer(design, len(patterns.labels))
        return fit(net, trainer, patterns, rng, most, validation, design.epochs or patience, design.goal)

    return in_parallel(train_one, range(len(epochs)), epochs)
