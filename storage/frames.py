"""Any DataFrame or Series as the long table. Needs only pandas and NumPy."""

from typing import Any

import pandas as pd

from nncore.errors import DataError
from storage.files.grid import Column, Grid, distinct_names, label
from storage.files.interpret import interpret
from storage.files.naming import name_columns
from storage.files.options import Reading, ReadOptions
from storage.files.spelling import spell


def read_frame(frame: "pd.DataFrame | pd.Series[Any]", options: ReadOptions | None = None) -> Reading:
    """Read a wide or long frame as a file would be read. Rows in messages count from 0, like `iloc`."""
    options = options or ReadOptions()
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Expected a pandas DataFrame or Series, not {type(frame).__name__}.")
    return interpret(grid_of(frame, options), options)


def grid_of(frame: pd.DataFrame, options: ReadOptions) -> Grid:
    levels = [list(map(label, frame.columns.get_level_values(n))) for n in range(frame.columns.nlevels)]
    naming = name_columns(levels, frame.shape[1], options)
    every = [column for _, column in frame.items()]
    columns = [(name, every[position]) for position, name in naming.names.items()]
    taken = {name for name, _ in columns}
    columns = [(name, level) for name, level in _index_columns(frame.index) if name not in taken] + columns
    return Grid(
        dict(zip(distinct_names(name for name, _ in columns), (c for _, c in columns), strict=True)),
        pd.RangeIndex(len(frame)),
        decimal=options.decimal,
        columns_are_series=naming.are_series,
        notes=naming.notes,
    )


def _index_columns(index: pd.Index) -> list[tuple[str, Column]]:
    """The levels that hold dates or names; mere row numbers are dropped."""
    columns = []
    for level in map(index.get_level_values, range(index.nlevels) if len(index) else ()):
        dated = level.dtype.kind == "M" or spell(level[0]) is not None
        if level.name is not None or dated or index.nlevels > 1:
            name = label(level.name) or ("date" if dated else "series")
            columns.append((name, pd.Series(level.array, copy=False)))
    return columns
