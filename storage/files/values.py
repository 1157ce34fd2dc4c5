"""The columns that hold the values."""

from dataclasses import replace

import numpy as np

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import Array, Grid, edges, is_unnamed, label, listed, quoted
from storage.files.numbers import MISSING, filled_cells, number_share, read_numbers
from storage.files.options import SeveralValueColumnsError, remedy


def find_value_columns(grid: Grid, names: list[str], series_named: int) -> list[str]:
    """Every column that may be a series; just one if other columns name several series."""
    reasons = {} if grid.columns_are_series else {name: _why_not(grid, name) for name in edges(names)}
    kept = [name for name in names if not reasons.get(name)]
    # A lone column is the series, whatever it is called; its cells are then reported if they are text.
    kept = kept or [name for name in names if reasons[name] not in ("not numbers", "no values")] or names[-1:]
    if not kept:
        raise DataError("There are dates but no column of values.")
    if not grid.columns_are_series and (single := _the_one_column(grid, names, kept, series_named)):
        reasons |= {name: f"the values are in {quoted(single)}" for name in kept}
        kept = [single]
    for reason in dict.fromkeys(filter(None, reasons.values())):
        left_out = [name for name in names if reasons.get(name) == reason and name not in kept]
        if reason == "no values":
            left_out = [name for name in left_out if not is_unnamed(name)]
        if left_out:
            grid.notes.append(f"Left out {listed(left_out)}: {reason}.")
    return kept


def _the_one_column(grid: Grid, names: list[str], kept: list[str], series_named: int) -> str | None:
    closes = vocabulary.closes_among(names) if grid.headed else _unheaded_close(grid, kept)
    if len(closes) == 1:
        return closes[0]
    targets = [name for name in kept if vocabulary.key(name) in vocabulary.VALUE]
    if series_named and not targets:
        targets = [name for name in kept if vocabulary.key(name) in vocabulary.CLOSE]
    if not (closes or series_named > 1 or (targets and (series_named or "ds" in grid.columns))):
        return None
    choices = closes or targets or kept
    if len(choices) > 1:
        error = SeveralValueColumnsError(
            f"Several columns could hold the values: {listed(choices)}. "
            f"Choose one with {remedy('value_column', choices[0])}."
        )
        error.columns = tuple(choices)
        raise error
    return choices[0]


def _why_not(grid: Grid, name: str) -> str | None:
    """Name and contents must agree: DOW and DAY are shares as well."""
    column = grid.columns[name]
    if label(column.iloc[0]) in MISSING and not filled_cells(column):
        return "no values"
    if column.dtype.kind in "Mm" or number_share(column) < 0.1:
        return "not numbers"
    ceiling = vocabulary.calendar_ceiling(name)
    counter = vocabulary.key(name) in vocabulary.ROW_NUMBER or name == "column 1"
    if not (ceiling or counter):
        return None
    values = _quietly(grid, [name])[0]
    values = values[np.isfinite(values)]
    if len(values) < 2 or (values != values.round()).any() or values.min() < 0:
        return None
    if ceiling and values.max() <= ceiling and (vocabulary.key(name) != "time" or np.ptp(values) == 0):
        return "part of the calendar"
    return "row numbers" if counter and np.mean(np.abs(np.diff(values)) == 1) > 0.8 else None


def _quietly(grid: Grid, names: list[str]) -> Array:
    return read_numbers(replace(grid, decimal=grid.decimal or ".", notes=[]), names)


def _unheaded_close(grid: Grid, names: list[str]) -> list[str]:
    """The fourth column, if the first four behave as open, high, low and close."""
    if not 4 <= len(names) <= 7:
        return []
    bars = _quietly(grid, names[:4])
    first, high, low, last = bars = bars[:, np.isfinite(bars).all(axis=0)]
    if not bars.size or np.mean((high == bars.max(axis=0)) & (low == bars.min(axis=0))) < 0.95:
        return []
    # Four unrelated series at different levels would pass that much.
    crossing = (first >= last).any() and (first <= last).any()
    return [names[3]] if crossing and low.max() >= min(first.min(), last.min()) else []


def find_nominal(grid: Grid, names: list[str]) -> tuple[str, Array] | None:
    """A column saying that a rate is quoted per 1, 10, 100... units."""
    for name in edges(names):
        if vocabulary.key(name) in vocabulary.NOMINAL:
            units = read_numbers(replace(grid, notes=[]), [name])[0]
            if np.isin(units, 10.0 ** np.arange(10)).mean() > 0.5:
                return name, np.where(units > 0, units, np.inf)
    return None
