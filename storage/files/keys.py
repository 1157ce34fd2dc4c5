"""The columns that name the series of a long table."""

import numpy as np
import pandas as pd

from storage.files import vocabulary
from storage.files.grid import Array, Column, Grid, distinct_cells, edges, label, sample, split_names
from storage.files.numbers import is_padded, number_share
from storage.files.options import ReadOptions
from storage.files.spelling import clock, spell


def labels_of(column: Column) -> tuple[Array, list[str]]:
    """Each row's position among the names, which are in order of first appearance. A blank is ''."""
    codes, cells = distinct_cells(column)
    # The code -1, for an empty cell, picks the last of these.
    labels = [label(cell) for cell in cells] + [""] * int(codes.min() < 0)
    merged, names = pd.factorize(np.array(labels, dtype=object))
    return merged.astype(np.min_scalar_type(-len(labels) - 1))[codes], list(names)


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
    # Series need not share a day: `date, store, sales` is long whatever its dates.
    if len(names) == 2 and named == candidates[:1] and number_share(grid.columns[named[0]]) < 0.5:
        return named[:1]
    return _separating(grid, list(dict.fromkeys(tickers + named + candidates)), tickers[:1], stamps)


def _may_name(grid: Grid, name: str) -> bool:
    column = grid.columns[name]
    if vocabulary.key(name) in vocabulary.TICKER:
        return True
    if vocabulary.calendar_ceiling(name) or column.dtype.kind in "Mmb":
        return False
    if column.dtype.kind in "fiu" and not vocabulary.names_series(name):
        return False
    cells = [label(cell) for cell in sample(column)]
    if cells and all(spell(cell) or clock(cell) is not None for cell in cells):
        return False
    if vocabulary.names_series(name) and all(cell.isdecimal() or not cell for cell in cells):
        return True
    return any(map(is_padded, cells)) or number_share(column) <= 0.5


def _separating(grid: Grid, candidates: list[str], chosen: list[str], stamps: Array) -> list[str]:
    """Add the column that best tells apart the rows of one date, for as long as that helps."""
    groups, moments = pd.factorize(stamps)
    count = len(moments)
    for name in chosen:
        groups, count = _refined(groups, count, *labels_of(grid.columns[name]))
    if count == len(stamps):
        return chosen
    labelled = {name: labels_of(grid.columns[name]) for name in candidates if name not in chosen}
    labelled = {name: labels for name, labels in labelled.items() if 1 < len(labels[1]) <= len(stamps) / 2}
    while count < len(stamps) and labelled:
        splits = {name: _refined(groups, count, *labels) for name, labels in labelled.items()}
        best = max(splits, key=lambda name: splits[name][1])
        groups, finer = splits[best]
        # A few corrected rows marked `revised` are duplicates, not a second series.
        trusted = vocabulary.names_series(best) and number_share(grid.columns[best]) < 0.5
        if finer <= count * (1 if trusted else 1.25):
            break
        del labelled[best]
        chosen, count = [*chosen, best], finer
    return sorted(chosen, key=list(grid.columns).index)


def _refined(groups: Array, count: int, codes: Array, labels: list[str]) -> tuple[Array, int]:
    pairs = groups.astype(np.int64) * len(labels) + codes
    if count * len(labels) > 8 * len(pairs):
        pairs, distinct = pd.factorize(pairs)
        return pairs, len(distinct)
    # A table of every pair is small enough here, and far quicker than hashing.
    seen = np.zeros(count * len(labels), dtype=bool)
    seen[pairs] = True
    return (np.cumsum(seen, dtype=np.int32) - 1)[pairs], int(seen.sum())
