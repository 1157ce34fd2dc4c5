"""Find the column that holds the dates."""

from dataclasses import replace

import pandas as pd

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import Column, Grid, edges, label, listed, sample
from storage.files.options import ReadOptions, remedy
from storage.files.spelling import spell


def find_date_column(grid: Grid, options: ReadOptions) -> tuple[Grid, str]:
    """The grid changes only if year, month and day stand in three columns, which become one."""
    if options.date_column:
        return grid, grid.column_called(options.date_column)
    names = edges(list(grid.columns))
    found = [name for name in names if _holds_dates(name, grid.columns[name])]
    if not found:
        return _joined_from_parts(grid)
    named = [name for name in found if vocabulary.key(name) in vocabulary.DATE]
    best = min(named, key=lambda name: vocabulary.DATE.index(vocabulary.key(name)), default=found[0])
    others = [name for name in found if not grid.columns[name].equals(grid.columns[best])]
    # In `Date, A, Date, B` each series has dates of its own.
    rivals = [name for name in others if not named or _heads_own_series(grid, name, best, found)]
    if rivals:
        raise DataError(
            f"Several columns hold dates: {listed([best, *rivals])}. "
            f"Choose one with {remedy('date_column', best)}."
        )
    return grid, best


def _holds_dates(name: str, column: Column) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    named = vocabulary.names_dates(name)
    if column.dtype.kind in "fb" and not named:
        return False
    cells = [cell for cell in sample(column, 20) if cell != ""]
    counts = named and vocabulary.key(name) not in ("data", "time", "day", "period")
    dated = sum(spell(cell, counts or (named and len(label(cell)) >= 10)) is not None for cell in cells)
    return dated > 0 and dated >= len(cells) * (0.3 if named else 0.5)


def _heads_own_series(grid: Grid, name: str, best: str, dated: list[str]) -> bool:
    names = list(grid.columns)
    apart = names.index(name) - names.index(best) > 1
    return apart and vocabulary.names_dates(name) and any(n not in dated for n in names[names.index(name) :])


def _joined_from_parts(grid: Grid) -> tuple[Grid, str]:
    by_key = {vocabulary.key(name): name for name in grid.columns}
    if not {"year", "month", "day"} <= by_key.keys():
        raise DataError(
            f"Found no dates running down any of the columns {listed(grid.columns)}. Write them like "
            f"2024-01-31, or name their column with {remedy('date_column', 'NAME')}."
        )
    parts = [by_key[part] for part in ("year", "month", "day")]
    cells = zip(*(map(label, grid.columns[name]) for name in parts), strict=True)
    joined, others = "-".join(parts), {n: column for n, column in grid.columns.items() if n not in parts}
    return replace(grid, columns={joined: pd.Series(["-".join(row) for row in cells]), **others}), joined
