"""The one training loop. A trainer is the rule that changes the weights in an epoch."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from nncore import kernel
from nncore.arrays import Floats
from nncore.errors import DivergenceError
from nncore.kernel import Patterns
from nncore.network import Network
from nncore.record import Epoch

_EXPLOSION = 1e6


class Trainer(ABC):
    """Holds the state of one fit of one net."""

    name: ClassVar[str]
    finished = False  # set by a rule that has nothing left to do

    @abstractmethod
    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        """Change `net.weights` in place; return the mean training loss."""


@dataclass
class AdamW(Trainer):
    """Mini-batch AdamW (Loshchilov and Hutter, 2019). The net gets a running average of the weights."""

    name = "adamw"
    rate: float = 0.003
    decay: float = 0.1
    batch: int = 256
    averaging: float = 0.01
    _state: Floats | None = field(default=None, init=False, repr=False)
    _updates: int = field(default=0, init=False, repr=False)

    def epoch(self, net: Network, patterns: Patterns, rng: np.random.Generator) -> float:
        if self._state is None:
            decays = net.with_layers([np.ones_like(layer) for layer in net.layers])
            for layer in decays.layers:
                layer[:, -1] = 0
            zeros = np.zeros_like(net.weights)
            self._state = np.stack([net.weights, zeros, zeros, net.weights, decays.weights])
        order = rng.permutation(len(patterns.labels))
        step = kernel.AdamStep(np.float32(self.rate), np.float32(self.decay), np.float32(self.averaging))
        shape = kernel.shape_of(net)
        loss = kernel.adam_epoch(shape, self._state, patterns, order, self.batch, step, self._updates)
        self._updates += -(-len(order) // self.batch)
        net.weights[:] = self._state[3]
        return loss


@dataclass(frozen=True)
class Fit:
    net: Network
    history: list[Epoch]
    best_epoch: int


def loss_of(net: Network, patterns: Patterns) -> float:
    return kernel.mean_loss(kernel.shape_of(net), net.weights, patterns)


def fit(
    net: Network,
    trainer: Trainer,
    patterns: Patterns,
    rng: np.random.Generator,
    epochs: int,
    validation: Patterns | None = None,
    patience: int = 2,
    goal: float = 0.0,
) -> Fit:
    """Train a copy of `net`. With `validation`, stop early and keep the best epoch's weights.

    Training also ends once the training loss reaches `goal`.
    """
    for given in filter(None, (patterns, validation)):
        # The kernel checks no bounds.
        if (found := (given.inputs.shape[1], given.targets.shape[1])) != (net.sizes[0], net.sizes[-1]):
            raise ValueError(
                f"patterns of {found[0]} inputs and {found[1]} targets do not fit a {net.sizes} net"
            )
    net = net.copy()
    history: list[Epoch] = []
    best, best_epoch, best_loss = net, 0, np.inf
    for epoch in range(1, epochs + 1):
        training_loss = trainer.epoch(net, patterns, rng)
        ceiling = _EXPLOSION * (1 + history[0].training_loss) if history else np.inf
        if not (training_loss < ceiling and np.isfinite(net.weights).all()):
            raise DivergenceError(f"the trainer {trainer.name} diverged in epoch {epoch}; lower its rate")
        validation_loss = training_loss if validation is None else loss_of(net, validation)
        history.append(Epoch(sum(net.sizes[1:-1]), training_loss, validation_loss))
        if validation is None or validation_loss < best_loss:
            best, best_epoch, best_loss = net.copy(), epoch, validation_loss
        elif epoch - best_epoch >= patience:
            break
        if trainer.finished or training_loss <= goal:
            break
    return Fit(best, history, best_epoch)
