"""Input columns for a set of rows, and the frames that scale their target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto

import numpy as np

from nncore.arrays import Floats, Ints, Mask
from nncore.frame import Frame, join_frames

UNTRAINED, NO_CHANGE, SEASONAL_NAIVE = "untrained net", "no change", "seasonal naive"
RECENT = "recent values"
DRIVER, KNOWN = "driver ", "known "
_LARGEST_INPUT = 30


class Use(Flag):
    """Where a column goes: the direct links that move or widen the forecast, and the hidden layer."""

    LOCATION = auto()
    SPREAD = auto()
    HIDDEN = auto()
    SHAPE = SPREAD | HIDDEN
    ALL = LOCATION | SPREAD | HIDDEN


@dataclass(frozen=True)
class Column:
    group: str
    name: str
    use: Use

    @property
    def key(self) -> str:
        return f"{self.group}: {self.name}"


@dataclass(eq=False)
class Sheet:
    """`frames` holds the untrained net's frame and the naive baselines'. Columns are of order one."""

    frames: dict[str, Frame] = field(default_factory=dict)
    columns: dict[Column, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frames[UNTRAINED].anchor)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Sheet":
        return Sheet(
            {name: frame[rows] for name, frame in self.frames.items()},
            {column: values[rows] for column, values in self.columns.items()},
        )

    def add(self, group: str, name: str, use: Use, values: Floats | Mask) -> None:
        import re
        from nncore.knobs import K
        if re.search(K.get("dropL", "weekday: day|room|zeros|: lead$|Orthodox"), f"{group}: {name}"):
            use &= ~Use.LOCATION
        if K.get("dropS") and re.search(K["dropS"], f"{group}: {name}"):
            use &= ~Use.SPREAD
        self.columns[Column(group, name, use)] = values.astype(np.float32).clip(-_LARGEST_INPUT, _LARGEST_INPUT)

    def start_from(self, location: Mapping[str, float], log_spread: Mapping[str, float]) -> None:
        """Build starting weights into the untrained frame, so that training learns only how a job differs."""

        def weighted(weights: Mapping[str, float]) -> Floats:
            return np.array(list(weights.values()), np.float32) @ self.matrix(tuple(weights))

        spread = np.exp(weighted(log_spread).clip(-2, 2))
        self.frames[UNTRAINED] = self.frames[UNTRAINED].adjusted(weighted(location), spread)
        for column, values in self.columns.items():
            if column.use == Use.LOCATION:
                values /= spread

    def matrix(self, keys: tuple[str, ...]) -> Floats:
        """(columns, rows)"""
        by_key = {column.key: values for column, values in self.columns.items()}
        return np.stack([by_key[key] for key in keys]) if keys else np.zeros((0, len(self)), np.float32)


def join_sheets(sheets: list[Sheet]) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    return Sheet(
        {name: join_frames([sheet.frames[name] for sheet in sheets]) for name in sheets[0].frames},
        {column: np.concatenate([sheet.columns[column] for sheet in sheets]) for column in sheets[0].columns},
    )
