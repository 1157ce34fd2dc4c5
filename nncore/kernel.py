"""The compiled gradient and weight update. Only training imports this; prediction needs no compiler.

A batch lies as (neurons, patterns), so that every inner loop runs along the patterns and vectorises.
"""

from typing import NamedTuple

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.network import ACTIVATIONS, Network
from nncore.products import compiled, multiply, multiply_transposed

LINEAR, RELU, TANH, SIGMOID, STEP, SIGN, SOFTMAX = range(len(ACTIVATIONS))
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)


class Shape(NamedTuple):
    """A `Network` without its weights, in types that compile."""

    sizes: Ints
    hidden: int
    output: int
    slope: np.float32


class Patterns(NamedTuple):
    """Pattern `i` maps `inputs[i]` to `targets[labels[i]]`, so that a class's target is stored once."""

    inputs: Floats
    targets: Floats
    labels: Ints


def some_patterns(patterns: Patterns, which: Ints | slice) -> Patterns:
    return make_patterns(patterns.inputs[which], patterns.targets, patterns.labels[which])


def shape_of(net: Network) -> Shape:
    codes = list(ACTIVATIONS)
    hidden, output = codes.index(net.hidden_activation), codes.index(net.output_activation)
    return Shape(np.array(net.sizes), hidden, output, np.float32(net.slope))


def make_patterns(inputs: Floats, targets: Floats, labels: Ints | None = None) -> Patterns:
    """One memory layout and dtype, so that the kernel compiles once."""
    return Patterns(
        np.require(inputs, np.float32, ["C", "W"]),
        np.require(targets, np.float32, ["C", "W"]),
        np.require(np.arange(len(inputs)) if labels is None else labels, np.int64, ["C", "W"]),
    )


@compiled
def workspace(shape: Shape, batch: int) -> Floats:
    """Room for each layer's signals and errors, the bias signal included."""
    return np.empty((2, len(shape.sizes), (shape.sizes.max() + 1) * batch), np.float32)


@compiled
def _block(flat: Floats, start: int, rows: int, columns: int) -> Floats:
    return flat[start : start + rows * columns].reshape((rows, columns))


@compiled
def _gather(table: Floats, rows: Ints, out: Floats) -> None:
    """`out = table[rows].T`. Column by column, the first pass has all its cache misses in flight at once."""
    for i in range(len(out)):
        for b in range(len(rows)):
            out[i, b] = table[np.uint64(rows[b]), i]


@compiled
def _exp_of_negative(x: np.float32) -> np.float32:
    """exp(x) for x <= 0 to 1e-5, in arithmetic alone: a call to the C library would not vectorise."""
    y = max(x, np.float32(-30)) * np.float32(1 / 32)
    power = np.float32(1 / 120) + y * np.float32(1 / 720)
    power = _HALF + y * (np.float32(1 / 6) + y * (np.float32(1 / 24) + y * power))
    power = _ONE + y * (_ONE + y * power)
    for _ in range(5):
        power *= power
    return power


@compiled
def _activate_inplace(sums: Floats, activation: int, slope: np.float32) -> None:
    if activation == RELU:
        for i in range(len(sums)):
            sums[i] = max(sums[i], _ZERO)
    elif activation in (SIGMOID, TANH):
        gain, low = (slope, _ZERO) if activation == SIGMOID else (np.float32(2), -_ONE)
        for i in range(len(sums)):
            tail = _exp_of_negative(-abs(gain * sums[i]))
            sums[i] = low + (_ONE - low) * (_ONE if sums[i] > 0 else tail) / (_ONE + tail)
    elif activation in (STEP, SIGN):
        for i in range(len(sums)):
            sums[i] = _ONE if sums[i] > 0 else _ZERO if activation == STEP else -_ONE


@compiled
def _derive_inplace(errors: Floats, signals: Floats, activation: int, slope: np.float32) -> None:
    """Step and sign pass the error on unchanged, which is the perceptron rule."""
    if activation == RELU:
        for i in range(len(errors)):
            errors[i] *= np.float32(signals[i] > 0)
    elif activation == SIGMOID:
        for i in range(len(errors)):
            errors[i] *= slope * signals[i] * (_ONE - signals[i])
    elif activation == TANH:
        for i in range(len(errors)):
            errors[i] *= _ONE - signals[i] * signals[i]


@compiled
def _cross_entropy_inplace(sums: Floats, errors: Floats, scratch: Floats) -> float:
    """Turn `sums` into probabilities and `errors` from targets into their misses."""
    outputs, batch = sums.shape
    peak, total, product = scratch[:batch], scratch[batch : 2 * batch], 1.0
    loss = _ZERO
    for b in range(batch):
        peak[b], total[b] = sums[0, b], _ZERO
    for k in range(1, outputs):
        row = sums[k]
        for b in range(batch):
            peak[b] = max(peak[b], row[b])
    for k in range(outputs):
        row, target = sums[k], errors[k]
        for b in range(batch):
            shifted = row[b] - peak[b]
            loss -= target[b] * shifted
            row[b] = _exp_of_negative(shifted)
            total[b] += row[b]
    logarithms = 0.0
    for b in range(batch):
        # Totals lie between 1 and the class count, so one logarithm serves a run of them.
        product *= total[b]
        total[b] = _ONE / total[b]
        if product > 1e250:
            logarithms, product = logarithms + np.log(product), 1.0
    for k in range(outputs):
        row, target = sums[k], errors[k]
        for b in range(batch):
            row[b] *= total[b]
            target[b] = row[b] - target[b]
    return float(loss + logarithms + np.log(product))


@compiled
def forward(shape: Shape, weights: Floats, patterns: Patterns, rows: Ints, space: Floats) -> float:
    """Fill `space` with the signals and the outputs' misses for `rows`; return their summed loss."""
    sizes, batch, top = shape.sizes, len(rows), len(shape.sizes) - 1
    errors = _block(space[1, top], 0, sizes[top], batch)
    _gather(patterns.inputs, rows, _block(space[0, 0], 0, sizes[0], batch))
    _gather(patterns.targets, patterns.labels[rows], errors)
    start = 0
    for depth in range(1, top + 1):
        layer = _block(weights, start, sizes[depth], sizes[depth - 1] + 1)
        below = _block(space[0, depth - 1], 0, sizes[depth - 1] + 1, batch)
        sums = _block(space[0, depth], 0, sizes[depth], batch)
        for b in range(batch):
            below[len(below) - 1, b] = _ONE
        multiply(layer, below, sums)
        _activate_inplace(
            space[0, depth][: sums.size], shape.output if depth == top else shape.hidden, shape.slope
        )
        start += layer.size
    if shape.output == SOFTMAX:
        return _cross_entropy_inplace(_block(space[0, top], 0, sizes[top], batch), errors, space[1, 0])
    outputs, misses, loss = space[0, top], space[1, top], _ZERO
    for i in range(errors.size):
        misses[i] = outputs[i] - misses[i]
        loss += _HALF * misses[i] * misses[i]
    return float(loss)


@compiled
def backward(shape: Shape, weights: Floats, batch: int, space: Floats, gradient: Floats) -> None:
    """From the misses that `forward` left in `space`, the gradient of the summed loss."""
    sizes, top, end = shape.sizes, len(shape.sizes) - 1, len(weights)
    for depth in range(top, 0, -1):
        neurons, below = sizes[depth], sizes[depth - 1] + 1
        end -= neurons * below
        activation = shape.output if depth == top else shape.hidden
        _derive_inplace(space[1, depth][: neurons * batch], space[0, depth], activation, shape.slope)
        errors, slopes = _block(space[1, depth], 0, neurons, batch), _block(gradient, end, neurons, below)
        multiply_transposed(errors, _block(space[0, depth - 1], 0, below, batch), slopes)
        if depth > 1:
            layer = _block(weights, end, neurons, below)
            multiply(layer.T, errors, _block(space[1, depth - 1], 0, below, batch))


class AdamStep(NamedTuple):
    rate: np.float32
    decay: np.float32
    averaging: np.float32


@compiled
def adam_epoch(
    shape: Shape, state: Floats, patterns: Patterns, order: Ints, batch: int, step: AdamStep, done: int
) -> float:
    """One AdamW pass after `done` updates; returns the mean loss.

    The rows of `state`: weights, two moments, the weights' running average, and 1 where a weight decays.
    """
    weights, first, second, average, decays = state[0], state[1], state[2], state[3], state[4]
    space, gradient, loss = workspace(shape, batch), np.empty_like(weights), 0.0
    for start in range(0, len(order), batch):
        rows = order[start : start + batch]
        loss += forward(shape, weights, patterns, rows, space)
        backward(shape, weights, len(rows), space, gradient)
        done += 1
        rate = np.float32(step.rate * np.sqrt(1 - 0.99**done) / (1 - 0.9**done))
        pull, shrink = max(step.averaging, np.float32(3 / (done + 2))), step.rate * step.decay
        share = np.float32(1 / batch)
        for i in range(len(weights)):
            # The tiny offset keeps a dead neuron's moments out of the slow denormal range.
            slope = gradient[i] * share + np.float32(1e-15)
            first[i] += np.float32(0.1) * (slope - first[i])
            second[i] += np.float32(0.01) * (slope * slope - second[i])
            weights[i] -= (
                rate * first[i] / (np.sqrt(second[i]) + np.float32(1e-8)) + shrink * decays[i] * weights[i]
            )
            average[i] += pull * (weights[i] - average[i])
    return loss / len(order)


@compiled
def _forgive_inplace(outputs: Floats, misses: Floats, on: np.float32, off: np.float32) -> int:
    """Zero the misses of recognised patterns and of outputs inside their zone; count the patterns left."""
    count, batch = outputs.shape
    bound, left = on * on + (count - 1) * off * off, 0
    for b in range(batch):
        right, winner, squares = 0, 0, _ZERO
        for k in range(count):
            squares += misses[k, b] * misses[k, b]
            right = k if outputs[k, b] - misses[k, b] > _HALF else right
            winner = k if outputs[k, b] > outputs[winner, b] else winner
        recognised = winner == right and squares <= bound
        left += not recognised
        for k in range(count):
            if recognised or abs(misses[k, b]) <= (on if k == right else off):
                misses[k, b] = _ZERO
    return left


class DescentStep(NamedTuple):
    """With a margin above zero, FORECAST's sufficiency rules apply."""

    rate: np.float32
    momentum: np.float32 = _ZERO
    on_margin: np.float32 = _ZERO
    off_margin: np.float32 = _ZERO


@compiled
def descent_epoch(
    shape: Shape,
    weights: Floats,
    moves: Floats,
    patterns: Patterns,
    order: Ints,
    online: bool,
    step: DescentStep,
) -> tuple[float, int]:
    """One pass of `move = momentum * move - rate * gradient`; returns the mean loss and how many taught.

    Online, each pattern moves the weights. Otherwise they stay, and `moves` gathers the whole pass's move.
    """
    batch, top = 1 if online else 256, len(shape.sizes) - 1
    space, gradient, loss, taught = workspace(shape, batch), np.empty_like(weights), 0.0, 0
    rate, keep = (step.rate, step.momentum) if online else (step.rate / np.float32(len(order)), _ONE)
    for start in range(0, len(order), batch):
        rows = order[start : start + batch]
        loss += forward(shape, weights, patterns, rows, space)
        left = len(rows)
        if step.on_margin + step.off_margin > 0:
            outputs = _block(space[0, top], 0, shape.sizes[top], left)
            misses = _block(space[1, top], 0, shape.sizes[top], left)
            left = _forgive_inplace(outputs, misses, step.on_margin, step.off_margin)
        if left:
            taught += left
            backward(shape, weights, len(rows), space, gradient)
            for i in range(len(weights)):
                move = keep * moves[i] - rate * gradient[i]
                # A fading move would end in the slow denormal range.
                moves[i] = _ZERO if abs(move) < np.float32(1e-20) else move
            if online:
                for i in range(len(weights)):
                    weights[i] += moves[i]
    return loss / len(order), taught


@compiled
def mean_loss(shape: Shape, weights: Floats, patterns: Patterns) -> float:
    count, batch = len(patterns.labels), 256
    space, rows, loss = workspace(shape, batch), np.arange(count), 0.0
    for start in range(0, count, batch):
        loss += forward(shape, weights, patterns, rows[start : start + batch], space)
    return loss / count
