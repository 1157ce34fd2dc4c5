"""From named columns to series. Files, frames and query results all come this way."""

from dataclasses import dataclass, replace

import numpy as np

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.assembly import NO_VALUES, Observations, assemble, choose_series
from storage.files.date_column import find_date_column
from storage.files.dates import read_dates, with_time_of_day
from storage.files.grid import Array, Grid, edges, find_name, is_unnamed, label, listed, quoted, split_names
from storage.files.keys import find_key_columns, read_keys
from storage.files.limits import check_shape
from storage.files.numbers import is_number, read_numbers
from storage.files.options import Reading, ReadOptions
from storage.files.values import find_nominal, find_value_columns

_NAMELESS = "(no name)"
_MOST_UNDATED_SHOWN = 5


@dataclass(frozen=True)
class _Plan:
    """A long table has one value column and `codes` that index `names`; a wide one a column for each name."""

    names: list[str]
    columns: list[str]
    keys: list[str]
    codes: Array | None
    wanted: list[str]


def interpret(whole: Grid, options: ReadOptions) -> Reading:
    check_shape(len(whole.lines), len(whole.columns))
    if not len(whole.lines):
        raise DataError("There are no rows of data.")
    whole, dates = find_date_column(whole, options)
    stamps = with_time_of_day(whole, dates, read_dates(whole, dates, options))
    whole.notes.append(f"Dates are in {quoted(dates)}.")
    undated = np.isnat(stamps)
    if undated.all():
        raise DataError(_bad_date(whole, dates, 0))
    grid, stamps = (
        (whole.take(np.flatnonzero(~undated)), stamps[~undated]) if undated.any() else (whole, stamps)
    )
    others = [name for name in grid.columns if name != dates]
    nominal = None if grid.columns_are_series or len(others) < 2 else find_nominal(grid, others)
    plan = _plan(grid, [name for name in others if not nominal or name != nominal[0]], stamps, options)
    problems = _undated_problems(whole, dates, undated, plan) if undated.any() else {}
    values = read_numbers(grid, plan.columns)
    if nominal and nominal[0] not in plan.columns:
        values = _per_unit(grid, values, *nominal)
    found = _observations(grid, plan, values, stamps)
    reading = assemble(found, options.duplicates, grid.notes, _value_problems(grid, plan, found) | problems)
    return replace(reading, value_column=plan.columns[0] if plan.keys else None)


def _plan(grid: Grid, others: list[str], stamps: Array, options: ReadOptions) -> _Plan:
    keys = find_key_columns(grid, others, stamps, options)
    others = [name for name in others if name not in keys]
    codes, labels = read_keys(grid, keys) if keys else (None, [])
    many = len(labels) > 1
    asked = split_names(options.series, {*labels, *grid.columns, grid.name or ""})
    named = {name: find_name(name, grid.columns) for name in asked if name not in labels}
    columns = list(dict.fromkeys(filter(None, named.values())))
    asked = [name for name in asked if not named.get(name)]
    if grid.columns_are_series:
        asked = [name for name in asked if not vocabulary.names_quotes(name)]
    elif options.value_column and not columns:
        columns = [grid.column_called(options.value_column)]
    explicit = bool(columns)
    columns = columns or find_value_columns(grid, others, len(labels))
    if keys and (many or len(columns) == 1):
        if len(columns) > 1:
            raise DataError(f"A long table is read one column at a time, not {listed(columns)} together.")
        grid.notes.append(f"Series are named in {listed(keys)}; values are in {quoted(columns[0])}.")
        names = [name or (_NAMELESS if many else grid.name or columns[0]) for name in labels]
        return _Plan(names, columns, keys, codes, choose_series(tuple(asked), names))
    names = [_lone_name(grid, columns[0])] if len(columns) == 1 else columns
    if asked and asked != labels:
        offered = names if not explicit else list(dict.fromkeys([*names, *others]))
        choose_series(tuple(asked), offered)
    return _Plan(names, columns, [], None, names if explicit or asked else [])


def _lone_name(grid: Grid, column: str) -> str:
    generic = is_unnamed(column) or vocabulary.key(column) in vocabulary.GENERIC
    return grid.name if grid.name and generic and not grid.columns_are_series else column


def _per_unit(grid: Grid, values: Array, name: str, units: Array) -> Array:
    if (bad := np.isinf(units) & ~np.isnan(values).all(axis=0)).any():
        row = int(bad.argmax())
        raise DataError(f"{grid.cell(name, row)} in {grid.place(row)} is not a number of units for {name!r}.")
    grid.notes.append(f"Values are divided by {quoted(name)}, the number of units they are quoted for.")
    return np.asarray(values / units)


def _observations(grid: Grid, plan: _Plan, values: Array, stamps: Array) -> Observations:
    rows = np.arange(len(stamps), dtype=np.int32)
    if plan.codes is None:
        if (stamps[1:] < stamps[:-1]).any():
            rows = np.argsort(stamps, kind="stable").astype(np.int32)
            values = values.take(rows, axis=1)
        present = ~np.isnan(values)
        codes = np.repeat(np.arange(len(values), dtype=np.int32), [np.count_nonzero(row) for row in present])
        kept = slice(None) if len(codes) == values.size else present.ravel()
        rows = np.tile(rows, len(values))
        return Observations(plan.names, codes, rows[kept], values.ravel()[kept], stamps, grid.place)
    found = Observations(plan.names, plan.codes, rows, values[0], stamps, grid.place)
    present = ~np.isnan(found.values)
    if plan.wanted:
        present &= np.isin(plan.names, plan.wanted)[plan.codes]
    return found if present.all() else found.take(present)


def _value_problems(grid: Grid, plan: _Plan, found: Observations) -> dict[str, str]:
    problems = {}
    for name, at in found.first_of_each_series(np.isinf(found.values)).items():
        row, column = int(found.rows[at]), plan.columns[0 if plan.keys else found.codes[at]]
        problems[name] = (
            f"{grid.cell(column, row)} in {grid.place(row)}, column {quoted(column)}, is not a number. "
            "Correct it, or empty the cell."
        )
    filled = np.zeros(len(plan.names), dtype=bool)
    filled[found.codes] = True
    if plan.keys and _NAMELESS in plan.names and filled[code := plan.names.index(_NAMELESS)]:
        row = int(found.rows[np.argmax(found.codes == code)])
        problems[_NAMELESS] = (
            f"{grid.place(row).capitalize()} has a value but nothing in {listed(plan.keys)}."
        )
    empty = [plan.names[code] for code in np.flatnonzero(~filled) if plan.names[code] != _NAMELESS]
    if plan.keys or plan.wanted or grid.columns_are_series:
        return problems | {name: NO_VALUES for name in empty if not plan.wanted or name in plan.wanted}
    if empty := [name for name in empty if not is_unnamed(name)]:
        grid.notes.append(f"Left out {listed(empty)}: no values.")
    return problems


def _undated_problems(grid: Grid, dates: str, undated: Array, plan: _Plan) -> dict[str, str]:
    """Rows without a date are skipped if they are notes, totals or a repeated header, and reported if not."""
    rows = np.flatnonzero(undated)
    rest = replace(grid.take(rows), decimal=grid.decimal or ".", notes=[])
    values = read_numbers(rest, plan.columns)
    last_dated = len(undated) - 1 - int(np.argmin(undated[::-1]))
    codes, labels = read_keys(rest, plan.keys) if plan.keys else (None, [])
    problems: dict[str, str] = {}
    skipped = []
    for at in np.flatnonzero(~np.isnan(values).all(axis=0)).tolist():
        name = "" if codes is None else labels[codes[at]]
        if name in problems or (name in plan.names and plan.wanted and name not in plan.wanted):
            continue
        if _is_remark(rest, dates, plan, at, rows[at] > last_dated, name in plan.names):
            skipped.append(rest.place(at))
        elif name:
            problems[name] = _bad_date(rest, dates, at)
        else:
            raise DataError(_bad_date(rest, dates, at))
    if skipped:
        more = " and more" if len(skipped) > _MOST_UNDATED_SHOWN else ""
        grid.notes.append(f"Skipped totals or notes: {', '.join(skipped[:_MOST_UNDATED_SHOWN])}{more}.")
    return problems


def _is_remark(grid: Grid, dates: str, plan: _Plan, row: int, is_last: bool, of_a_series: bool) -> bool:
    written = label(grid.columns[dates].iloc[row])
    if written == dates or not any(is_number(grid.columns[name].iloc[row]) for name in plan.columns):
        return True
    cells = (
        [written] if of_a_series else [label(grid.columns[n].iloc[row]) for n in edges(list(grid.columns))]
    )
    # Under the table of a file, a total may have no label or one in any language.
    is_foot = is_last and not of_a_series and grid.name is not None and not any(map(str.isdigit, written))
    return is_foot or any(map(vocabulary.SUMMARY.search, cells))


def _bad_date(grid: Grid, dates: str, row: int) -> str:
    if not label(grid.columns[dates].iloc[row]):
        return f"{grid.place(row).capitalize()} has a value but no date in {quoted(dates)}."
    return f"{grid.cell(dates, row)} in {grid.place(row)} is not a date. Write it like 2024-01-31."
