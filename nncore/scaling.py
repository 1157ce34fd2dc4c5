"""Min-max and distribution-equalising scaling (Stepanov, 2013). Needs only NumPy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nncore.arrays import Floats

Scaling = Literal["none", "min-max", "equalising"]
_KNOTS = 65


@dataclass(frozen=True, eq=False)
class Scaler:
    """Maps each column's `knots`, (knots, columns), to evenly spaced points from 0 to 1.

    Two knots give min-max scaling; a column's quantiles make it uniform. Values beyond the sample's range
    continue at the min-max slope, so that a new high stays a new high.
    """

    knots: Floats

    @classmethod
    def of(cls, columns: Floats, scaling: Scaling) -> "Scaler":
        levels = np.linspace(0, 1, _KNOTS if scaling == "equalising" else 2)
        knots = np.quantile(columns.astype(np.float64), levels, axis=0)
        knots[-1] += knots[-1] == knots[0]
        return cls(knots)

    def scaled(self, columns: Floats) -> Floats:
        """(rows, columns)"""
        pairs = zip(columns.T, self.knots.T, strict=True)
        return np.column_stack([_through(values, knots, self._levels) for values, knots in pairs]).astype(
            np.float32
        )

    def restored(self, columns: Floats) -> Floats:
        pairs = zip(columns.T, self.knots.T, strict=True)
        return np.column_stack([_through(values, self._levels, knots) for values, knots in pairs])

    @property
    def _levels(self) -> Floats:
        return np.linspace(0, 1, len(self.knots))


def _through(values: Floats, sources: Floats, targets: Floats) -> Floats:
    beyond = values - values.clip(sources[0], sources[-1])
    slope = (targets[-1] - targets[0]) / (sources[-1] - sources[0])
    return np.interp(values, sources, targets) + beyond * slope  # type: ignore[no-any-return]
