"""The size of the hidden layer: as given, by a rule of thumb, by trial, or by splitting and pruning."""

import numpy as np

from nncore.classes import Classes
from nncore.coding import Coding
from nncore.ensemble import train_nets, untrained_net
from nncore.kernel import Patterns
from nncore.structure import Synthesis

GRID = (4, 8, 16, 32, 64)
REGRESSION_NEURONS = 8  # where growth starts for one output
_SHARE_OF_INPUTS = 0.4
_ROUND_UPDATES = 20_000


def epochs_per_round(coding: Coding, patterns: int) -> int:
    """Growth judges a change after so many epochs. A published net starts far from any answer and needs more."""
    return 1 if coding.design.uniform is None else -(-_ROUND_UPDATES // patterns)


def preset_structure(coding: Coding, classes: Classes, training: Patterns, validation: Patterns, seed: int) -> Synthesis:
    """The structure where it is not grown. The grid trains a net of each size to the end."""
    design, inputs = coding.design, training.inputs.shape[1]
    if design.hidden is None and design.sizing == "grid":
        fits = [train_nets((size,), coding.searching(), classes, training, seed, validation=validation)[0] for size in GRID]
        epochs = [found.history[found.best_epoch - 1] for found in fits]
        return Synthesis(fits[int(np.argmin([epoch.validation_loss for epoch in epochs]))].net, epochs, [])
    hidden = (max(round(_SHARE_OF_INPUTS * inputs), 2),) if design.hidden is None else design.hidden
    return Synthesis(untrained_net(inputs, hidden, coding, classes, np.random.default_rng(seed)), [], [])
