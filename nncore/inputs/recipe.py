"""From a data set and rows to their sheet of inputs, a batch of series at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from nncore.dataset import Dataset
from nncore.inputs.changes import Changes
from nncore.inputs.cycles import add_cycle_inputs
from nncore.inputs.drivers import add_driver_inputs, driver_lags
from nncore.inputs.flow import add_flow_inputs
from nncore.inputs.known import add_known_inputs, input_names
from nncore.inputs.levels import add_driver_levels, add_level_inputs
from nncore.inputs.naive import naive_frames
from nncore.inputs.reporting import add_reporting_inputs
from nncore.inputs.sheet import DRIVER, KNOWN, Sheet, join_sheets
from nncore.inputs.starting_net import StartingNet, shipped_starting_net
from nncore.inputs.starting_weights import starting_weights
from nncore.inputs.walk import add_walk_inputs
from nncore.panel import Panel
from nncore.record import Kind
from nncore.rows import Rows

FORMULAS = 3
# Bounds memory. Job-wide means are taken within a batch, which is plenty for a mean.
_BATCH_SERIES = 128


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    drivers: dict[str, int] = field(default_factory=dict)  # each with the days it arrives late
    known: tuple[str, ...] = ()
    window: int = 0  # plain past values as the inputs, as in the published systems
    starting_net: StartingNet | None = None
    formulas: int = 1  # the model format that the inputs follow

    @classmethod
    def of(cls, kind: Kind, window: int = 0) -> "Recipe":
        """With the series' own inputs alone."""
        has_net = kind == "flow" and not window
        return cls(
            kind, window=window, formulas=FORMULAS, starting_net=shipped_starting_net() if has_net else None
        )

    @classmethod
    def with_all_inputs(cls, kind: Kind, data: Dataset, window: int = 0) -> "Recipe":
        return replace(cls.of(kind, window), drivers=driver_lags(data), known=input_names(data.known))

    @property
    def leans_on_net(self) -> bool:
        """The starting net knows nothing of drivers and known inputs."""
        return self.starting_net is not None and not self.drivers and not self.known

    def keeping(self, groups: set[str]) -> "Recipe":
        drivers = {name: lag for name, lag in self.drivers.items() if DRIVER + name in groups}
        return replace(
            self, drivers=drivers, known=tuple(name for name in self.known if KNOWN + name in groups)
        )

    def sheet(self, data: Dataset, rows: Rows) -> Sheet:
        """`rows` may come in any order."""
        if len(data.series) <= _BATCH_SERIES:
            return self._build(data, data.series, rows)
        order = np.argsort(rows.series, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return join_sheets([sheet for _, sheet in self.sheets(data, rows[order])])[places]

    def sheets(self, data: Dataset, rows: Rows) -> Iterator[tuple[Rows, Sheet]]:
        """`rows` are in order of series."""
        batches = -(-len(data.series) // _BATCH_SERIES)
        for first, stop in pairwise(np.linspace(0, len(data.series), batches + 1).astype(int).tolist()):
            part = rows[slice(*np.searchsorted(rows.series, [first, stop]))]
            if len(part):
                yield (
                    part,
                    self._build(
                        data, data.series.part(first, stop), replace(part, series=part.series - first)
                    ),
                )

    def _build(self, data: Dataset, panel: Panel, rows: Rows) -> Sheet:
        changes = Changes(panel, relative=self.kind == "price")
        at = panel.as_of(rows.series, rows.origin)
        sheet = Sheet(naive_frames(self.kind, changes, rows, at), starts=starting_weights(self.kind))
        if self.window:
            add_level_inputs(sheet, panel, rows, at, self.window)
        elif self.kind == "flow":
            add_flow_inputs(sheet, panel, rows, data.holidays, self.formulas)
        else:
            add_walk_inputs(sheet, changes, rows, at)
            if self.kind == "balance":
                add_cycle_inputs(sheet, changes, rows, at)
            else:
                add_reporting_inputs(sheet, changes, rows)
        if self.starting_net:
            self.starting_net.add_inputs(sheet)
        (add_driver_levels if self.window else add_driver_inputs)(sheet, data.drivers, self.drivers, rows)
        add_known_inputs(sheet, data.known, self.known, panel, rows)
        return sheet
