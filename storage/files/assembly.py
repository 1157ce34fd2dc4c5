"""Loose observations become the long table: sorted, with one value a day."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nncore.errors import DataError
from storage.files.grid import Array, find_name, listed, quoted, split_names
from storage.files.limits import check_limit
from storage.files.options import Duplicates, Reading, remedy

NO_VALUES = "It has no values."
_DAY = 86_400 * 10**9


@dataclass(frozen=True)
class Observations:
    """`codes` index `names`; `rows` index `stamps`, and `place` says where a row stands."""

    names: list[str]
    codes: Array
    rows: Array
    values: Array
    stamps: Array
    place: Callable[[int], str]

    def take(self, chosen: Array) -> "Observations":
        return replace(self, codes=self.codes[chosen], rows=self.rows[chosen], values=self.values[chosen])

    def first_of_each_series(self, flagged: Array) -> dict[str, int]:
        positions = np.flatnonzero(flagged)
        codes, first = np.unique(self.codes[positions], return_index=True)
        return {self.names[code]: int(at) for code, at in zip(codes, positions[first], strict=True)}


def choose_series(wanted: tuple[str, ...], names: list[str]) -> list[str]:
    known = dict.fromkeys(names)
    chosen = {name: find_name(name, known) for name in split_names(wanted, known)}
    if unknown := [name for name, found in chosen.items() if found is None]:
        raise DataError(f"There is no series {listed(unknown)}. There are {listed(names)}.")
    return [found for found in chosen.values() if found is not None]


def assemble(
    found: Observations, policy: Duplicates | None, notes: list[str], problems: dict[str, str]
) -> Reading:
    """Series with a problem are held out; if none is left, the first problem is raised."""
    check_limit(len(found.values), "values")
    midnights = found.stamps.view(np.int64) // _DAY
    midnights *= _DAY
    if problems:
        found = _without(found, problems)
    dates = midnights[found.rows]
    if not _in_order(found.codes, dates):
        found = found.take(_order(found.codes, dates))
        dates = midnights[found.rows]
    if (repeated := _same_as_previous(found.codes) & _same_as_previous(dates)).any():
        found, conflicts = _one_a_day(found, repeated, policy, notes)
        found, problems = _without(found, conflicts), problems | conflicts
        dates = midnights[found.rows]
    counts = np.diff(np.searchsorted(found.codes, np.arange(len(found.names) + 1, dtype=found.codes.dtype)))
    if not counts.any():
        raise _first_problem(problems)
    names = [name for name, count in zip(found.names, counts, strict=True) if count]
    codes = np.repeat(np.arange(len(names), dtype=np.min_scalar_type(-len(names) - 1)), counts[counts > 0])
    columns = {
        "series": pd.Categorical.from_codes(codes, pd.Index(names), validate=False),
        "date": dates.view("datetime64[ns]"),
        "value": found.values,
    }
    return Reading(pd.DataFrame(columns, copy=False), list(dict.fromkeys(notes)), problems)


def by_series(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Slices of an assembled table."""
    names, codes = table["series"].cat.categories, table["series"].cat.codes.to_numpy()
    bounds = np.searchsorted(codes, np.arange(len(names) + 1))
    return [(name, table.iloc[bounds[i] : bounds[i + 1]]) for i, name in enumerate(names)]


def _first_problem(problems: dict[str, str]) -> DataError:
    if not problems:
        return DataError("There are no values.")
    name, reason = next(iter(problems.items()))
    return DataError(f"Series {quoted(name)}: {reason}")


def _same_as_previous(items: Array) -> Array:
    same = np.zeros(len(items), dtype=bool)
    np.equal(items[1:], items[:-1], out=same[1:])
    return same


def _without(found: Observations, problems: dict[str, str]) -> Observations:
    return found.take(np.array([name not in problems for name in found.names], dtype=bool)[found.codes])


def _in_order(codes: Array, dates: Array) -> bool:
    return bool(
        (codes[1:] >= codes[:-1]).all() and ((dates[1:] >= dates[:-1]) | (codes[1:] > codes[:-1])).all()
    )


def _order(codes: Array, dates: Array) -> Array:
    if (dates[1:] >= dates[:-1]).all():
        return _stable_order(codes)
    by_date = _stable_order(dates // _DAY - dates.min() // _DAY)
    return by_date[_stable_order(codes[by_date])]


def _stable_order(numbers: Array) -> Array:
    # NumPy sorts integers of 16 bits in linear time.
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max())), kind="stable")


def _one_a_day(
    found: Observations, repeated: Array, policy: Duplicates | None, notes: list[str]
) -> tuple[Observations, dict[str, str]]:
    if policy is None:
        differing = repeated & ~_same_as_previous(found.values)
        if copies := int((repeated & ~differing).sum()):
            notes.append(f"Dropped {copies:,} exact repeats of a day's value.")
        conflicts = found.first_of_each_series(differing)
        return found.take(~repeated), {name: _conflict(found, at) for name, at in conflicts.items()}
    day = np.cumsum(~repeated)
    by_time = np.lexsort((found.stamps[found.rows], day))
    values = pd.Series(found.values[by_time]).groupby(day).agg(policy).to_numpy()
    notes.append(f"Took the {policy} of the values that share a day.")
    return replace(found.take(~repeated), values=values), {}


def _conflict(found: Observations, at: int) -> str:
    one, other = (f"{found.values[i]:.12g} in {found.place(found.rows[i])}" for i in (at - 1, at))
    earlier, later = found.stamps[found.rows[at - 1 : at + 1]]
    day = np.datetime_as_string(later, "D")
    settle = f"Make one of them with {remedy('duplicates', 'last')}, or first, sum or mean"
    if earlier != later:
        return f"{day} has values at several times of day: {one} and {other}. {settle}."
    return (
        f"{day} has conflicting values: {one} and {other}. {settle}. If they belong to different series, "
        f"name the column that says so with {remedy('series_column', 'NAME')}."
    )
