"""The way between a series' own units and the scaled target that the net sees."""

from dataclasses import dataclass, replace

import numpy as np

from nncore.arrays import Floats, Ints, Mask

_LARGEST_TARGET = 100
_LARGEST_LOG_MOVE = 12
_HAIR = 0.01
_ARRAYS = ("anchor", "scale", "shift", "floor", "least", "whole")


def compress(values: Floats, power: float) -> Floats:
    """A signed power; 0 stands for the logarithm."""
    if power == 0:
        return np.log(np.maximum(values, 1e-30))
    return values if power == 1 else np.copysign(np.abs(values) ** power, values)


def spread_of(logarithm: Floats) -> Floats:
    return np.asarray(np.exp(logarithm.clip(-3, 3)))


@dataclass(frozen=True, eq=False)
class Frame:
    """target = (compress(value + shift) - anchor) / scale, all known at each row's origin.

    No forecast goes under `floor`. A flow that has been zero is never forecast between zero and `least`.
    `whole` is the share of its values that are whole numbers.
    """

    power: float
    anchor: Floats
    scale: Floats
    shift: Floats
    floor: Floats
    least: Floats
    whole: Floats

    def __getitem__(self, rows: Ints | Mask | slice) -> "Frame":
        return Frame(self.power, *(getattr(self, name)[rows] for name in _ARRAYS))

    def adjusted(self, location: Floats, spread: Floats) -> "Frame":
        return replace(self, anchor=self.anchor + self.scale * location, scale=self.scale * spread)

    def to_target(self, values: Floats) -> Floats:
        target = (compress(values + self.shift, self.power) - self.anchor) / self.scale
        return target.clip(-_LARGEST_TARGET, _LARGEST_TARGET).astype(np.float32)

    def to_values(self, targets: Floats) -> Floats:
        """`targets` is (rows, any)."""
        moves = self.scale[:, None] * targets
        if self.power == 0:
            values = np.exp(self.anchor[:, None] + moves.clip(-_LARGEST_LOG_MOVE, _LARGEST_LOG_MOVE))
        else:
            values = compress(self.anchor[:, None] + moves, 1 / self.power)
        values = np.maximum(values - self.shift[:, None], self.floor[:, None])
        if self.least.any():
            least = self.least[:, None]
            values = np.where((values > 0) & (values < least), least * (values > least / 2), values)
        return _drawn_to_whole(values, self.whole[:, None]) if self.whole.any() else np.asarray(values)


def _drawn_to_whole(values: Floats, share: Floats) -> Floats:
    """A count's quantiles are whole. Each stays a hair to its side, or ties would inflate the coverage."""
    nearest = values.round()
    size = np.abs(values - nearest)
    return np.asarray(
        nearest + np.copysign(np.maximum((size - share / 2) / (1 - share), _HAIR * size), values - nearest)
    )


def join_frames(frames: list[Frame]) -> Frame:
    return Frame(frames[0].power, *(np.concatenate([getattr(f, name) for f in frames]) for name in _ARRAYS))
