"""Numbers as people write them. The patterns suit both Python's and Arrow's regular expressions."""

import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from nncore.errors import DataError
from storage.files.grid import Array, Column, Grid, edges, label, sample
from storage.files.options import DecimalMark, remedy

_WORDS = ("NA", "N/A", "#N/A", "#NV", "n.a.", "ND", "NaN", "null", "none", "nil")
_SIGNS = ("", "<NA>", "\\N", ".", "..", "...", "-", "--", "\u2013", "\u2014", "?")
MISSING = frozenset(
    [*_SIGNS, *(case(word) for word in _WORDS for case in (str, str.lower, str.upper, str.title))]
)

_GAP = "[ \xa0\u202f\u2009]"
_SIGN = "[-+\u2212\u2013]?"
_CURRENCY = "(?:[A-Z]{0,2}[$]|[€£¥₽₹₩₺₪]|zł|kr|Kč|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|PLN|RUB|SEK|NOK|DKK)"
_ACCOUNTING_ZERO = f"{_CURRENCY}{_GAP}*-|-{_GAP}*{_CURRENCY}"
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_BATCH = 1_000_000


def _plain(mark: str) -> str:
    return f"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def _dressed(mark: str) -> str:
    between = f"(?:[{',' if mark == '.' else '.'}'\u2019]|{_GAP})"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{2}})*(?:{between}[0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    before, after = f"(?:{_CURRENCY}{_GAP}*)?", f"[kKMB]?(?:{_GAP}*(?:{_CURRENCY}|%))?"
    signed = f"{_SIGN}{before}{_SIGN}{digits}{after}-?"
    return f"(?:{signed}|{before}[(]{before}{digits}{after}[)]{after}|{_plain(mark)})"


_NUMBER: dict[DecimalMark, re.Pattern[str]] = {".": re.compile(_dressed(".")), ",": re.compile(_dressed(","))}


def is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return any(pattern.fullmatch(cell.strip()) for pattern in _NUMBER.values())
    return isinstance(cell, Real | Decimal | np.bool_) and cell == cell


def is_padded(cell: str) -> bool:
    """Whether this is a code such as 007."""
    return re.fullmatch("0+[1-9][0-9]*", cell) is not None


def filled_cells(column: Column) -> list[Any]:
    """A sample that is empty only if the column is."""
    cells = [cell for cell in sample(column) if label(cell) not in MISSING]
    if cells or (column := column.dropna()).empty:
        return cells
    return [cell for cell in sample(column.drop_duplicates()) if label(cell) not in MISSING]


def number_share(column: Column) -> float:
    """Roughly what part of the filled cells are numbers; 1 for an empty column."""
    cells = [] if column.dtype.kind in "fiub" else filled_cells(column)
    return sum(map(is_number, cells)) / len(cells) if cells else 1.0


def proven_mark(cells: Iterable[Any]) -> DecimalMark | None:
    """The decimal mark, if cells such as 1,5 or 1.234.567 show it."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    point, comma = (sum(1 for text in texts if pattern.fullmatch(text)) for pattern in _NUMBER.values())
    return None if point == comma else "." if point > comma else ","


def read_numbers(grid: Grid, names: list[str]) -> Array:
    """Values, shaped (columns, rows): NaN where missing, and infinite where a cell is no number."""
    values = np.full((len(names), len(grid.lines)), np.nan)
    texts: dict[int, Column] = {}
    for position, name in enumerate(names):
        column = grid.columns[name]
        if column.dtype.kind in "fiub":
            values[position] = _floats(column)
        elif isinstance(getattr(column.dtype, "categories", column).dtype, pd.StringDtype):
            texts[position] = column.astype("string")
        else:
            cells = column.to_numpy(dtype=object)
            typed = np.array([not isinstance(cell, str) and is_number(cell) for cell in cells], dtype=bool)
            values[position, typed] = cells[typed].astype(float)
            texts[position] = pd.Series(np.where(typed, "", cells), dtype=object).astype("string")
    if texts:
        # As one column, so that thousands of series cost no more than one long one.
        text = pd.concat(texts.values(), ignore_index=True)
        mark = grid.decimal or _decide_mark(grid, text, [names[position] for position in texts])
        if mark == "," and grid.decimal is None:
            grid.notes.append("The decimal mark is a comma.")
        read = np.concatenate(
            [_read(text.iloc[at : at + _BATCH], mark) for at in range(0, len(text), _BATCH)]
        )
        for position, row in zip(texts, read.reshape(len(texts), -1), strict=True):
            np.copyto(values[position], row, where=~np.isnan(row))
    return values


def _floats(column: Column) -> Array:
    if getattr(column.dtype, "storage", None) == "pyarrow":
        column = column.astype("float64[pyarrow]")
    elif isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(dtype=float, na_value=np.nan)


def _where(matches: Column) -> Array:
    return matches.to_numpy(dtype=bool, na_value=False)


def _decide_mark(grid: Grid, text: Column, names: list[str]) -> DecimalMark:
    if mark := proven_mark(sample(text, 500)):
        return mark
    commas = _where(text.str.contains(",", regex=False))
    if grid.trusts_point and not commas.any():
        return "."
    marked = text[commas | _where(text.str.contains(".", regex=False))].str.strip()
    point, comma = (_where(marked.str.fullmatch(pattern.pattern)) for pattern in _NUMBER.values())
    if point.sum() != comma.sum() or not (point & comma).any():
        return "." if point.sum() >= comma.sum() else ","
    neighbours = (cell for name in edges(list(grid.columns)) for cell in sample(grid.columns[name]))
    if mark := proven_mark(neighbours) or _mark_from_magnitudes(text, len(grid.lines)):
        return mark
    column, row = divmod(int(marked.index[int(np.argmax(point & comma))]), len(grid.lines))
    raise DataError(
        f"The mark in {grid.cell(names[column], row)} ({grid.place(row)}, column {names[column]!r}) may set "
        f"off decimals or thousands. Name the decimal mark with {remedy('decimal', '.')}, or a comma instead."
    )


def _mark_from_magnitudes(text: Column, rows: int) -> DecimalMark | None:
    """A column that holds both 987 and 1,012 counts in thousands."""

    def holds(pattern: str) -> Array:
        return np.asarray(
            _where(text.str.fullmatch(f"[^0-9]*{pattern}[^0-9]*")).reshape(-1, rows).any(axis=1)
        )

    hundreds = holds("[1-9][0-9]{2}")
    point, comma = ((hundreds & holds(f"[1-9][{mark}][0-9]{{3}}")).any() for mark in ",.")
    return None if point == comma else "." if point else ","


def _read(text: Column, mark: DecimalMark) -> Array:
    values = np.full(len(text), np.nan)
    rows = np.flatnonzero(_where(text != "") & text.notna().to_numpy())
    text = text.iloc[rows] if len(rows) < len(text) else text
    bare = _where(text.str.fullmatch(_plain(mark)))
    if bare.all():
        values[rows] = _plain_floats(text, mark)
    else:
        values[rows[bare]] = _plain_floats(text[bare], mark)
        values[rows[~bare]] = _undress(text[~bare].str.strip(), mark)
    return values


def _plain_floats(text: Column, mark: DecimalMark) -> Array:
    return _floats(text if mark == "." else text.str.replace(",", ".", regex=False))


def _undress(text: Column, mark: DecimalMark) -> Array:
    values = np.full(len(text), np.inf)
    number = _where(text.str.fullmatch(_NUMBER[mark].pattern))
    rest = text[~number]
    zero = _where(rest.str.fullmatch(f"(?:{_ACCOUNTING_ZERO})"))
    values[~number] = np.select([rest.isin(MISSING), zero], [np.nan, 0.0], np.inf)
    exponent = number & _where(text.str.contains("[0-9.,][eE][-+]?[0-9]"))
    values[exponent] = _plain_floats(text[exponent], mark)
    text = text[number & ~exponent]
    factor = np.where(_where(text.str.contains("[-(\u2212\u2013]")), -1.0, 1.0)
    scaled = np.flatnonzero(_where(text.str.contains("[0-9][kKMB](?:[^a-zA-Zč]|$)")))
    factor[scaled] *= text.iloc[scaled].str.extract("[0-9]([kKMB])")[0].map(_SCALES).to_numpy(dtype=float)
    values[number & ~exponent] = factor * _plain_floats(
        text.str.replace(f"[^0-9{mark}]", "", regex=True), mark
    )
    return values
