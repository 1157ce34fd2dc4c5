"""FORECAST's stage III: split and remove hidden neurons by their own statistics (Oleshko, 2005).

How a split or removal keeps the net's function, and its acceptance on validation, are our own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nncore import kernel
from nncore.arrays import Floats, Ints, spaced
from nncore.kernel import Patterns
from nncore.network import Network
from nncore.record import Epoch, StructureChange
from nncore.threads import in_parallel
from nncore.training import Trainer, fit, loss_of

FEWEST_NEURONS, MOST_NEURONS = 2, 128
_STATISTICS_PATTERNS = 2048
_NUDGE = 0.3
# Each weight must lower the summed loss by this much, or noise alone would let a net grow.
_WEIGHT_COST = 0.015
_ROUNDS, _REFUSALS = 8, 2


@dataclass(frozen=True, eq=False)
class Synthesis:
    net: Network
    epochs: list[Epoch]
    changes: list[StructureChange]


@dataclass(frozen=True, eq=False)
class NeuronStatistics:
    """Over one pass with frozen weights, for each neuron of the last hidden layer."""

    mean: Floats
    strength: Floats  # root-mean-square activation about its mean, times the size of its outgoing weights
    swing: Floats  # the part of its absolute error that cancels, because the error changes sign


def neuron_bounds(patterns: int, inputs: int, outputs: int) -> tuple[float, float]:
    """The textbook bounds on hidden neurons. Far too large for noisy samples: reported, not used."""
    fewest = outputs * patterns / (1 + np.log2(patterns))
    most = outputs * (patterns / inputs + 1) * (inputs + outputs + 1) + outputs
    return float(fewest / (inputs + outputs)), float(most / (inputs + outputs))


def neuron_statistics(net: Network, patterns: Patterns) -> NeuronStatistics:
    rows, shape = spaced(len(patterns.labels), _STATISTICS_PATTERNS), kernel.shape_of(net)
    space = kernel.workspace(shape, len(rows))
    kernel.forward(shape, net.weights, patterns, rows, space)
    kernel.backward(shape, net.weights, len(rows), space, np.empty_like(net.weights))
    activations, errors = space[:, -2, : net.sizes[-2] * len(rows)].reshape(2, -1, len(rows))
    outgoing = np.linalg.norm(net.layers[-1][:, :-1], axis=0)
    swing = np.abs(errors).mean(axis=1) - np.abs(errors.mean(axis=1))
    return NeuronStatistics(activations.mean(axis=1), activations.std(axis=1) * outgoing, swing)


def split(net: Network, neurons: Ints, rng: np.random.Generator) -> Network:
    """Copy each neuron, halve its outgoing weights, and nudge the twins apart."""
    *lower, hidden, output = net.copy().layers
    parents = hidden[neurons]
    nudge = rng.normal(size=parents.shape) * _NUDGE * np.sqrt((parents**2).mean(axis=1, keepdims=True))
    hidden[neurons] -= nudge
    output[:, neurons] /= 2
    wider = np.hstack([output[:, :-1], output[:, neurons], output[:, -1:]])
    return net.with_layers([*lower, np.vstack([hidden, parents + nudge]), wider])


def remove(net: Network, neurons: Ints, mean_activation: Floats) -> Network:
    """Fold each neuron's mean activation into the next biases."""
    *lower, hidden, output = net.copy().layers
    output[:, -1] += output[:, neurons] @ mean_activation[neurons]
    return net.with_layers([*lower, np.delete(hidden, neurons, 0), np.delete(output, neurons, 1)])


def _proposals(
    net: Network, patterns: Patterns, threshold: float, rng: np.random.Generator
) -> dict[Literal["split", "remove"], Network]:
    found, size = neuron_statistics(net, patterns), net.sizes[-2]
    proposals: dict[Literal["split", "remove"], Network] = {}
    weak = int((found.strength < threshold * found.strength.max()).sum())
    # Where all share the work alike, none is under the threshold, yet some may be spare.
    if (spare := min(max(weak, size // 4), size // 2, size - FEWEST_NEURONS)) and threshold > 0:
        proposals["remove"] = remove(net, np.argsort(found.strength)[:spare], found.mean)
    if room := min(max(size // 2, 2), size, MOST_NEURONS - size):
        proposals["split"] = split(net, np.argsort(-found.swing)[:room], rng)
    return proposals


def grow_and_prune(
    net: Network,
    new_trainer: Callable[[], Trainer],
    patterns: Patterns,
    validation: Patterns,
    rng: np.random.Generator,
    prune_threshold: float,
    epochs_per_round: int = 1,
    rounds: int = _ROUNDS,
) -> Synthesis:
    """Each round trains the net as it is beside a split and a pruned copy; validation keeps one."""

    def trained(candidate: Network, seed: int) -> tuple[Network, Epoch]:
        result = fit(candidate, new_trainer(), patterns, np.random.default_rng(seed), epochs_per_round)
        return result.net, Epoch(
            sum(candidate.sizes[1:-1]), result.history[-1].training_loss, loss_of(result.net, validation)
        )

    net, epoch = trained(net, int(rng.integers(2**32)))
    epochs, changes, refusals = [epoch], [], 0
    while len(epochs) <= rounds and refusals < _REFUSALS:
        proposals = _proposals(net, patterns, prune_threshold, rng)
        candidates = [net, *proposals.values()]
        # One order of patterns for all, so that the comparison measures the change and not the luck.
        results = in_parallel(trained, candidates, [int(rng.integers(2**32))] * len(candidates))
        cost = _WEIGHT_COST / len(patterns.labels)
        best = int(np.argmin([epoch.validation_loss + cost * len(tried.weights) for tried, epoch in results]))
        changes += [
            StructureChange(len(epochs) + 1, action, abs(candidate.sizes[-2] - net.sizes[-2]), index == best)
            for index, (action, candidate) in enumerate(proposals.items(), 1)
        ]
        net, epoch = results[best]
        epochs.append(epoch)
        refusals = 0 if best else refusals + 1
    return Synthesis(net, epochs, changes)
