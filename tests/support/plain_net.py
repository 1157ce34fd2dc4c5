"""The net in plain float64 NumPy, one formula a line: the reference for the compiled kernel."""

import numpy as np

from nncore.kernel import make_patterns
from nncore.network import Network, new_network


def outputs(net, weights, inputs):
    signal, start = np.asarray(inputs, float), 0
    for depth, neurons in enumerate(net.sizes[1:], 2):
        end = start + neurons * (signal.shape[1] + 1)
        layer, start = np.asarray(weights, float)[start:end].reshape(neurons, -1), end
        sums = signal @ layer[:, :-1].T + layer[:, -1]
        signal = {
            "linear": sums,
            "relu": np.maximum(sums, 0),
            "tanh": np.tanh(sums),
            "sigmoid": 1 / (1 + np.exp(-net.slope * sums)),
            "softmax": np.exp(sums) / np.exp(sums).sum(axis=1, keepdims=True),
        }[net.output_activation if depth == len(net.sizes) else net.hidden_activation]
    return signal


def loss(net, weights, patterns, rows=slice(None)):
    found, wanted = outputs(net, weights, patterns.inputs[rows]), patterns.targets[patterns.labels[rows]]
    terms = -wanted * np.log(found) if net.output_activation == "softmax" else (found - wanted) ** 2 / 2
    return terms.sum(axis=1).mean()


def gradient(net, weights, patterns, rows=slice(None)):
    """Of the mean loss, by central differences."""
    steps = 1e-6 * np.eye(len(weights))
    rises = [loss(net, weights + h, patterns, rows) - loss(net, weights - h, patterns, rows) for h in steps]
    return np.array(rises) / 2e-6


def problem(sizes, hidden="tanh", output="linear", count=30, slope=1.0):
    """A random net, and random patterns whose targets sum to 1."""
    rng = np.random.default_rng(0)
    net = new_network(sizes, rng, 0.0, hidden, output, slope, uniform=0.8)
    targets = rng.dirichlet(np.ones(sizes[-1]), count)
    return net, make_patterns(rng.normal(size=(count, sizes[0])), targets)


def neuron(weight, bias, output="linear"):
    return Network((1, 1), np.array([weight, bias], np.float32), output_activation=output)


def points(*pairs):
    inputs, targets = np.array(pairs, float).T
    return make_patterns(inputs[:, None], targets[:, None])


def weights_by_epoch(net, trainer, patterns, epochs):
    net, rng, path = net.copy(), np.random.default_rng(0), []
    for _ in range(epochs):
        trainer.epoch(net, patterns, rng)
        path.append(net.weights.copy())
    return np.array(path)
