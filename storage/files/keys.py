"""The columns that name the series of a long table."""

import numpy as np
import pandas as pd

from storage.files import vocabulary
from storage.files.grid import Array, Column, Grid, edges, label, sample, split_names
from storage.files.numbers import number_share
from storage.files.options import ReadOptions
from storage.files.spelling import spell


def labels_of(column: Column) -> tuple[Array, list[str]]:
    """Each row's position among the names, which are in order of first appearance. A blank is ''."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    merged, names = pd.factorize(np.array([label(cell) for cell in cells], dtype=object))
    return merged.astype(np.int32)[codes], list(names)


def read_keys(grid: Grid, columns: list[str]) -> tuple[Array, list[str]]:
    """Like `labels_of`; names from several columns are joined as `store/item`."""
    codes, names = labels_of(grid.columns[columns[0]])
    for column in columns[1:]:
        inner, parts = labels_of(grid.columns[column])
        codes, pairs = pd.factorize(codes.astype(np.int64) * len(parts) + inner)
        names = [f"{names[pair // len(parts)]}/{parts[pair % len(parts)]}" for pair in pairs]
        merged, distinct = pd.factorize(np.array(names, dtype=object))
        codes, names = merged[codes], list(distinct)
    return codes, names


def find_key_columns(grid: Grid, names: list[str], stamps: Array, options: ReadOptions) -> list[str]:
    """None for a wide table."""
    if options.series_column:
        return [grid.column_called(name) for name in split_names([options.series_column], grid.columns)]
    if grid.columns_are_series or len(names) < 2:
        return []
    candidates = [name for name in edges(names) if name != options.value_column and _may_name(grid, name)]
    tickers = [name for word in vocabulary.TICKER for name in candidates if vocabulary.key(name) == word]
    if not candidates or (len(candidates) == 1 and tickers):
        return tickers
    named = [name for name in candidates if vocabulary.names_series(name)]
    chosen = _separating(grid, list(dict.fromkeys(tickers + named + candidates)), tickers[:1], stamps)
    if chosen or len(names) > 2:
        return chosen
    # Series need not share a day: `date, store, sales` is long even so.
    return [name for name in named if number_share(grid.columns[name]) < 0.5 and _repeats(grid, name)][:1]


def _may_name(grid: Grid, name: str) -> bool:
    column = grid.columns[name]
    if vocabulary.key(name) in vocabulary.TICKER:
        return True
    if vocabulary.calendar_ceiling(name) or column.dtype.kind in "Mmb":
        return False
    cells = [label(cell) for cell in sample(column)]
    if cells and all(spell(cell) or spell(f"2000-01-01 {cell}") for cell in cells):
        return False
    if vocabulary.names_series(name) and all(cell.isdecimal() or not cell for cell in cells):
        return True
    padded = any(cell.isdecimal() and cell.startswith("0") and int(cell) for cell in cells if len(cell) < 20)
    return padded or number_share(column) <= 0.5


def _repeats(grid: Grid, name: str) -> bool:
    return grid.columns[name].nunique() * 2 <= len(grid.lines)


def _separating(grid: Grid, candidates: list[str], chosen: list[str], stamps: Array) -> list[str]:
    """Add the column that best tells apart the rows of one date, for as long as that helps."""

    def refined(groups: Array, name: str) -> tuple[Array, int]:
        codes, labels = labels_of(grid.columns[name])
        groups, distinct = pd.factorize(groups * len(labels) + codes)
        return groups, len(distinct)

    groups, moments = pd.factorize(stamps)
    count = len(moments)
    for name in chosen:
        groups, count = refined(groups, name)
    if count < len(stamps):
        candidates = [name for name in candidates if name not in chosen and _repeats(grid, name)]
    while count < len(stamps) and candidates:
        best = max(candidates, key=lambda name: refined(groups, name)[1])
        groups, finer = refined(groups, best)
        # A few corrected rows marked `revised` are duplicates, not a second series.
        if finer == count or (finer < count * 1.25 and (chosen or not vocabulary.names_series(best))):
            break
        candidates.remove(best)
        chosen, count = [*chosen, best], finer
    return sorted(chosen, key=list(grid.columns).index)
