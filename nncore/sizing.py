"""The size of the hidden layer: as given, by a rule of thumb, by trial, or by splitting and pruning."""

from functools import partial

import numpy as np

from nncore.classes import Classes
from nncore.coding import Coding
from nncore.ensemble import new_trainer, train_nets, untrained_net
from nncore.kernel import Patterns
from nncore.settings import Settings
from nncore.structure import Synthesis, grow_and_prune

_GRID = (4, 8, 16, 32, 64)
_REGRESSION_NEURONS = 8  # where growth starts for one output
_SHARE_OF_INPUTS = 0.4
_ROUND_UPDATES = 20_000


def sized(
    coding: Coding, classes: Classes, training: Patterns, validation: Patterns, settings: Settings
) -> Synthesis:
    design, inputs = coding.design, training.inputs.shape[1]
    if design.hidden is None and design.sizing != "share of inputs":
        search = _grown if design.sizing == "grow" else _best_of_grid
        return search(coding.searching(), classes, training, validation, settings)
    hidden = (max(round(_SHARE_OF_INPUTS * inputs), 2),) if design.hidden is None else design.hidden
    return Synthesis(
        untrained_net(inputs, hidden, coding, classes, np.random.default_rng(settings.seed)), [], []
    )


def _grown(
    coding: Coding, classes: Classes, training: Patterns, validation: Patterns, settings: Settings
) -> Synthesis:
    rng, (patterns, inputs) = np.random.default_rng(settings.seed), training.inputs.shape
    net = untrained_net(
        inputs, (_REGRESSION_NEURONS if coding.target else len(classes),), coding, classes, rng
    )
    # A published net starts far from any answer, so a change takes longer to judge.
    epochs = 1 if coding.design.uniform is None else -(-_ROUND_UPDATES // patterns)
    trainers = partial(new_trainer, coding.design, patterns)
    return grow_and_prune(net, trainers, training, validation, rng, settings.prune_threshold, epochs)


def _best_of_grid(
    coding: Coding, classes: Classes, training: Patterns, validation: Patterns, settings: Settings
) -> Synthesis:
    """The classical way: train a net of each size to the end."""
    fits = [
        train_nets((size,), coding, classes, training, settings.seed, validation=validation)[0]
        for size in _GRID
    ]
    epochs = [found.history[found.best_epoch - 1] for found in fits]
    return Synthesis(fits[int(np.argmin([epoch.validation_loss for epoch in epochs]))].net, epochs, [])
