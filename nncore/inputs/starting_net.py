"""A net, trained once on many flows, that sets the direct links' starting weights for each pattern.

How far to trust the last days, or last year, depends on the series, and one job has too few days to learn it.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path

import numpy as np

from nncore.arrays import Floats
from nncore.inputs.sheet import (
    FESTIVE,
    HOLIDAYS,
    OTHERS,
    RECENT,
    STARTING,
    YEAR,
    Column,
    Sheet,
    Use,
    group_of,
)
from nncore.network import Network
from nncore.rows import Rows
from nncore.threads import do_both

WEIGHTS = Path(__file__).with_suffix(".npz")
TOTALS = {use: Column(RECENT, f"whole {name}", Use.HIDDEN) for use, name in STARTING.items()}
# A job only rescales these groups' sums. Calendars differ by place, so their columns keep links of their own.
_SUMMED_UP = (RECENT, OTHERS, YEAR)
# Too few days to say how widely they scatter.
_RARE_DAYS = (HOLIDAYS, FESTIVE)
_DOUBT_DAYS, _ENOUGH_SERIES = 1100, 35
_REACH = 4
_BLOCK = 2048  # patterns whose signals fit the processor's cache


@dataclass(frozen=True, eq=False)
class StartingNet:
    """`network` reads the last of the columns `keys`, and gives a weight for each of the first.

    The first `moving` of those move the forecast, and the others widen it.
    """

    network: Network
    keys: tuple[str, ...]
    moving: int

    def inputs(self, columns: Floats) -> Floats:
        """(patterns, inputs), from (keys, patterns)."""
        return columns[-self.network.sizes[0] :].clip(-_REACH, _REACH).T

    @cached_property
    def _sums(self) -> list[tuple[str, Use, slice]]:
        """The outputs of each group, whose columns stand together."""

        def owner(output: int) -> tuple[str, Use]:
            return group_of(self.keys[output]), Use.LOCATION if output < self.moving else Use.SPREAD

        runs = [(key, list(outputs)) for key, outputs in groupby(range(self.network.sizes[-1]), owner)]
        return [(group, use, slice(outputs[0], outputs[-1] + 1)) for (group, use), outputs in runs]

    def add_inputs(self, sheet: Sheet) -> None:
        """Each group's weighted sum, as a column of that group, so that a job can rescale or drop it."""
        given, sums = sheet.by_keys(self.keys), np.empty((len(self._sums), len(sheet)), np.float32)

        def add_blocks(starts: range) -> None:
            for block in (slice(start, start + _BLOCK) for start in starts):
                columns = np.concatenate([values[block] for values in given]).reshape(len(given), -1)
                weights = self.network.signals(self.inputs(columns))[-1]
                for row, (_, _, outputs) in enumerate(self._sums):
                    np.einsum("ij,ij->j", weights[outputs], columns[outputs], out=sums[row, block])

        starts = range(0, len(sheet), _BLOCK)
        do_both(partial(add_blocks, starts[::2]), partial(add_blocks, starts[1::2]), at_once=len(starts) > 2)
        sheet.columns = {
            _left_to_the_job(column): values
            for column, values in sheet.columns.items()
            if column.group not in _SUMMED_UP or Use.HIDDEN in column.use
        }
        for (group, use, _), values in zip(self._sums, sums, strict=True):
            sheet.add(group, STARTING[use], use, values)
        for use, total in TOTALS.items():
            sheet.add(*total, sums[[own == use for _, own, _ in self._sums]].sum(axis=0))
        sheet.starts = {
            use: {column.key: 1.0 for column in sheet.columns if column.name == name}
            for use, name in STARTING.items()
        }

    def save(self, path: Path) -> None:
        np.savez(
            path, sizes=self.network.sizes, weights=self.network.weights, keys=self.keys, moving=self.moving
        )


@cache
def _left_to_the_job(column: Column) -> Column:
    if column.group in _SUMMED_UP:
        return column._replace(use=Use.HIDDEN)
    return column._replace(use=column.use & ~Use.SPREAD) if column.group in _RARE_DAYS else column


@cache
def shipped_starting_net() -> StartingNet:
    """`make starting-net` trains it. A model keeps its own copy."""
    with np.load(WEIGHTS) as file:
        network = Network(tuple(file["sizes"].tolist()), file["weights"], "relu", "linear")
        return StartingNet(network, tuple(file["keys"].tolist()), int(file["moving"]))


def trust_in(rows: Rows) -> float:
    """How far to go from the starting net toward what a job's own days say. One year is largely luck."""
    # Series move together, so their number counts for less than their length.
    series = min(int(np.count_nonzero(np.bincount(rows.series))), _ENOUGH_SERIES)
    days = (np.ptp(rows.day) + 1) * series**0.35
    return float(1 / (1 + (_DOUBT_DAYS / days) ** 1.5))


def starting_shape(levels: Floats) -> Floats:
    """The quantiles that the net expects about its location: logistic, with a mean size of 1."""
    return np.asarray(np.log(levels / (1 - levels)) / np.log(4))


def starting_chance(values: Floats) -> Floats:
    """The inverse of `starting_shape`."""
    return np.asarray(1 / (1 + 4.0**-values))
