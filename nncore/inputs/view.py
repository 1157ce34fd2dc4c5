"""Where each row stands on the flows' grid."""

import numpy as np

from nncore.arrays import Floats, Ints
from nncore.inputs.grid import FlowGrid
from nncore.rows import Rows


class View:
    """Arrays are (rows,). `origin`, `target` and `weekday` are cells of the grid; `day` is its column."""

    def __init__(self, grid: FlowGrid, rows: Rows) -> None:
        self.grid, self.rows = grid, rows
        self._row_start = rows.series * np.int64(grid.shape[1])
        self.origin_day, self.day = (np.int64(-grid.first) + days for days in (rows.origin, rows.day))
        self.origin, self.target = self.cells(self.origin_day), self.cells(self.day)
        self.weekday = self.cells(self.latest(self.day))
        self.lead = (rows.day - rows.origin).astype(np.float32)
        self.scale, self.level = grid.scale.take(self.origin), grid.level.take(self.origin)
        self.height = np.abs(grid.base.astype(np.float32)[rows.series] + self.level)  # the level, from zero
        self.profile = grid.profile.take(self.weekday)
        self.age = self.on(grid.age, self.origin_day)
        self.first_year = (self.age < 365).astype(np.float32)
        self.now, self.soon = np.exp((1 - self.lead) / 2), np.exp((1 - self.lead) / 14)

    def cells(self, days: Ints) -> Ints:
        return self._row_start + days

    def latest(self, weekday_of: Ints | int) -> Ints:
        """Each row's latest column, up to its origin, on the same weekday as the column `weekday_of`."""
        # NumPy's division by a constant is far quicker than its remainder.
        return np.asarray(np.maximum((self.origin_day - weekday_of) // 7 * 7 + weekday_of, 0))

    def ratio(self, sizes: Floats, cells: Ints | None = None) -> Floats:
        """The logarithm of `sizes` over the scale; by default, at the origin."""
        return np.log(sizes.take(self.origin if cells is None else cells) / self.scale + 0.05)

    def on(self, values: Floats, days: Ints) -> Floats:
        """For arrays that may have one row for all series."""
        return values.take(days if len(values) == 1 else self.cells(days))
