"""Named columns whose meaning is not known yet: what files, frames and queries all become."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncore.errors import DataError
from storage.files.options import DecimalMark

Column: TypeAlias = "pd.Series[Any]"
Array: TypeAlias = NDArray[Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Grid:
    columns: dict[str, Column]
    # The number that a person would look up for each row, and what they call it.
    lines: pd.Index
    unit: str = "row"
    # For a lone series whose column is called `Close` or `value`.
    name: str | None = None
    decimal: DecimalMark | None = None
    # Whether 1.234 can be taken as a fraction without further evidence.
    trusts_point: bool = True
    headed: bool = True
    # Set when a header row has already said that every column is a series.
    columns_are_series: bool = False
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def cell(self, name: str, row: int) -> str:
        return quoted(label(self.columns[name].iloc[row]))

    def take(self, rows: Array) -> "Grid":
        columns = {name: column.iloc[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def column_called(self, wanted: str) -> str:
        if (found := find_name(wanted, self.columns)) is None:
            raise DataError(f"There is no column {quoted(wanted)}. The columns are {listed(self.columns)}.")
        return found


def label(cell: Any) -> str:
    """A cell as a name: 7.0 from a spreadsheet is `7`, and text stays as it is."""
    if isinstance(cell, str):
        return normalize("NFC", cell.replace("\xa0", " ").strip())
    if pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float | np.floating) and cell.is_integer() else str(cell)


def distinct_names(names: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        distinct[f"{name} (column {position})" if name in distinct else name or f"column {position}"] = None
    return list(distinct)


def is_unnamed(name: str) -> bool:
    return name.startswith("column ") and name.removeprefix("column ").isdecimal()


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The exact name, or else the only one that differs in letter case."""
    wanted = label(wanted)
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    return alike[0] if len(alike) == 1 else None


def split_names(wanted: Iterable[str], known: Iterable[str]) -> list[str]:
    """Split `a,b` at its commas, unless that is itself a name."""
    groups = ([name] if find_name(name, known) else name.split(",") for name in wanted)
    return list(dict.fromkeys(label(part) for group in groups for part in group if part.strip()))


def distinct_cells(column: Column) -> tuple[Array, Array]:
    """`pandas.factorize`, without hashing a column whose codes are already in order of appearance."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        known, categories = column.cat.codes.to_numpy(), column.cat.categories
        highest = np.maximum.accumulate(known)
        if highest[0] <= 0 and highest[-1] == len(categories) - 1 and np.diff(highest).max(initial=0) <= 1:
            return known, np.asarray(categories, dtype=object)
    codes, cells = pd.factorize(column)
    return codes, np.asarray(cells, dtype=object)


def edges(items: Sequence[T]) -> list[T]:
    """Where dates and names are sought: nobody puts them amid thousands of series."""
    return [*items[:30], *items[30:][-3:]]


def sample(column: Column, size: int = 60) -> list[Any]:
    """Cells from all along the column."""
    rows = np.linspace(0, len(column) - 1, min(size, len(column))).astype(int)
    # One by one, since Arrow joins all of a column's chunks to take several.
    cells = column.array
    return [cell for cell in map(cells.__getitem__, rows.tolist()) if pd.isna(cell) is not True]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
