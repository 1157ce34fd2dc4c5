"""Input columns for a set of rows, and the frames that scale their target."""

from dataclasses import dataclass, field, replace
from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from nncore.arrays import Floats, Ints, Mask
from nncore.frame import Frame, join_frames

UNTRAINED, NO_CHANGE, SEASONAL_NAIVE = "untrained net", "no change", "seasonal naive"
RECENT, OTHERS, YEAR, HOLIDAYS = "recent values", "other series", "year", "holidays"
FESTIVE = "festive weeks"
DRIVER, KNOWN = "driver ", "known "
_LEAST_INPUT, _LARGEST_INPUT = np.float32(-30), np.float32(30)

# glibc keeps freed memory up to twice the largest block under 32 MB that it has seen freed.
# Without this one, each sheet's columns are handed back and faulted in again: a twentieth of a fit.
np.empty(31 << 20, np.uint8)


class Use(IntFlag):
    """Where a column goes: the direct links that move or widen the forecast, and the hidden layer.

    A trait goes to the starting net alone.
    """

    LOCATION = auto()
    SPREAD = auto()
    HIDDEN = auto()
    TRAIT = auto()
    SHAPE = SPREAD | HIDDEN
    ALL = LOCATION | SPREAD | HIDDEN


STARTING = {Use.LOCATION: "starting move", Use.SPREAD: "starting width"}


class Column(NamedTuple):
    group: str
    name: str
    use: Use

    @property
    def key(self) -> str:
        return f"{self.group}: {self.name}"


def group_of(key: str) -> str:
    return key.rpartition(": ")[0]


@dataclass(eq=False)
class Sheet:
    """`frames` holds the untrained net's frame and the naive baselines'. Columns are of order one.

    `starts` holds the weights that the direct links lean toward, by use and column key.
    """

    frames: dict[str, Frame] = field(default_factory=dict)
    columns: dict[Column, Floats] = field(default_factory=dict)
    starts: dict[Use, dict[str, float]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frames[UNTRAINED].anchor)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Sheet":
        return replace(
            self,
            frames={name: frame[rows] for name, frame in self.frames.items()},
            columns={column: values[rows] for column, values in self.columns.items()},
        )

    def add(self, group: str, name: str, use: Use, values: Floats | Mask) -> None:
        self.columns[Column(group, name, use)] = np.asarray(values, np.float32).clip(
            _LEAST_INPUT, _LARGEST_INPUT
        )

    def by_keys(self, keys: tuple[str, ...]) -> list[Floats]:
        by_key = {column.key: values for column, values in self.columns.items()}
        return [by_key[key] for key in keys]

    def matrix(self, keys: tuple[str, ...]) -> Floats:
        """(columns, rows)"""
        return np.stack(self.by_keys(keys)) if keys else np.zeros((0, len(self)), np.float32)


def join_sheets(sheets: list[Sheet]) -> Sheet:
    first = sheets[0]
    return replace(
        first,
        frames={name: join_frames([sheet.frames[name] for sheet in sheets]) for name in first.frames},
        columns={key: np.concatenate([sheet.columns[key] for sheet in sheets]) for key in first.columns},
    )
