"""Read a column of dates. Each distinct spelling is read once."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from nncore.errors import DataError
from storage.files.grid import Array, Grid, distinct_cells, label, quoted, sample
from storage.files.options import ReadOptions, remedy
from storage.files.spelling import Spelling, clock, spell

_YEAR_MONTH_DAY = {"dmy": [2, 1, 0], "mdy": [2, 0, 1], "ymd": [0, 1, 2]}
_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_SAMPLE = 20
_YEARS = (1700, 2200)
_NO_DATE = np.datetime64("NaT", "ns")


def read_dates(grid: Grid, name: str, options: ReadOptions) -> Array:
    """Local date and time of each row, NaT where there is none."""
    column = grid.columns[name]
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return _in_range(column.to_numpy())
    codes, cells = distinct_cells(column)
    stamps = _plain_dates(cells)
    # Among written dates, a bare number is a slip or a total rather than a count of days.
    counts = 2 * sum(spell(cell) is None for cell in cells[:_SAMPLE]) >= len(cells[:_SAMPLE])
    spelled = {
        i: found for i in np.flatnonzero(np.isnat(stamps)).tolist() if (found := spell(cells[i], counts))
    }
    settled = {i: spelling for i, spelling in spelled.items() if spelling.settled}
    stamps[list(settled)] = _stamps(list(settled.values()), "ymd")
    if unsettled := {i: spelling for i, spelling in spelled.items() if not spelling.settled}:
        places = _Places(grid, codes, cells, list(unsettled))
        order = options.date_order or _order_of(list(unsettled.values()), places)
        read = _stamps(list(unsettled.values()), order)
        _refuse_half_converted(stamps, read, places)
        stamps[list(unsettled)] = read
        grid.notes.append(f"Dates have the {_FIRST[order]} first.")
    return np.append(stamps, _NO_DATE)[codes]


def with_time_of_day(grid: Grid, dates: str, stamps: Array) -> Array:
    """Add the times from the column after the dates, if it holds any."""
    names = list(grid.columns)
    for name in names[names.index(dates) + 1 :][:1]:
        if (cells := sample(grid.columns[name], 5)) and all(clock(cell) is not None for cell in cells):
            codes, times = pd.factorize(grid.columns[name], use_na_sentinel=False)
            seconds = np.array([clock(time) or 0 for time in times]).astype("timedelta64[s]")
            return np.asarray(stamps.astype("datetime64[D]").astype(stamps.dtype) + seconds[codes])
    return stamps


def _plain_dates(cells: Array) -> Array:
    """The usual spellings, all at once."""
    text = cells.astype("U11")
    stamps = np.full(len(cells), _NO_DATE)
    for length, layout in ((10, "%Y-%m-%d"), (8, "%Y%m%d")):
        fits = np.strings.str_len(text) == length
        stamps[fits] = _in_range(pd.to_datetime(text[fits], format=layout, errors="coerce").to_numpy())
    return stamps


class _Places:
    """Says where the n-th unsettled spelling first stands."""

    def __init__(self, grid: Grid, codes: Array, cells: Array, unsettled: list[int]) -> None:
        self.grid, self.codes, self.cells, self.unsettled = grid, codes, cells, unsettled

    def __getitem__(self, position: Any) -> str:
        code = self.unsettled[position]
        return f"{quoted(label(self.cells[code]))} in {self.grid.place(int(np.argmax(self.codes == code)))}"


def _in_range(stamps: Array) -> Array:
    low, high = (np.datetime64(str(year)).astype(stamps.dtype) for year in _YEARS)
    inside = (stamps >= low) & (stamps < high)
    if not inside.all():
        stamps = np.where(inside, stamps, np.datetime64("NaT", "s"))
    return stamps.astype("datetime64[ns]", copy=False)


def _stamps(spellings: list[Spelling], order: str) -> Array:
    parts = np.array([spelling.parts for spelling in spellings], dtype=np.int64).reshape(-1, 3)
    year, month, day = parts[:, _YEAR_MONTH_DAY[order]].T
    # A two-digit year lies at most ten years ahead.
    latest = date.today().year + 10
    year = np.where(year < 100, latest - (latest - year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    times = np.array([round(spelling.seconds * 1000) for spelling in spellings], dtype="timedelta64[ms]")
    return _in_range(np.where(real, days + times, np.datetime64("NaT", "ms")))


def _order_of(spellings: list[Spelling], places: _Places) -> str:
    readings = {order: _stamps(spellings, order) for order in _YEAR_MONTH_DAY}
    valid = {order: ~np.isnat(stamps) for order, stamps in readings.items()}
    best = max(("dmy", "mdy"), key=lambda order: valid[order].sum())
    other = "mdy" if best == "dmy" else "dmy"
    if valid["ymd"].any() and valid["ymd"].sum() >= valid[best].sum():
        # 24/01/31 fits either way, but a day taken for a year scatters daily data over decades.
        by_year, by_best = _span(readings["ymd"]), min(_span(readings[best]), _span(readings[other]))
        if valid["ymd"].sum() > valid[best].sum() or by_year * 3 < by_best:
            return "ymd"
        if by_year <= by_best * 3:
            raise _ambiguous(places[0], best, "ymd")
    if (against := valid[other] & ~valid[best]).any():
        raise DataError(
            f"The dates disagree: {places[np.argmax(valid[best] & ~valid[other])]} has the {_FIRST[best]} "
            f"first, but {places[np.argmax(against)]} the {_FIRST[other]}. Write them all one way."
        )
    differ = valid[best] & (readings[best] != readings[other])
    if valid[best].sum() == valid[other].sum() and differ.any():
        raise _ambiguous(places[np.argmax(differ)], best, other)
    return best


def _span(stamps: Array) -> float:
    days = stamps[~np.isnat(stamps)].astype("datetime64[D]").astype(np.int64)
    return float(np.ptp(days)) if len(days) == len(stamps) or len(days) > 0.9 * len(stamps) else np.inf


def _ambiguous(place: str, one: str, other: str) -> DataError:
    return DataError(
        f"The date {place} may have the {_FIRST[one]} or the {_FIRST[other]} first. "
        f"Say which with {remedy('date_order', one)}, or {other} instead."
    )


def _refuse_half_converted(settled: Array, written: Array, places: _Places) -> None:
    """A spreadsheet of the other convention swaps day and month up to the 12th and leaves the rest."""
    converted, left = (pd.DatetimeIndex(stamps).dropna().day for stamps in (settled, written))
    if len(converted) > 2 and len(left) > 2 and converted.max() <= 12 < left.min():
        raise DataError(
            f"Dates after the 12th are text, such as {places[0]}, and the others are not: a spreadsheet has "
            "probably swapped their day and month. Import the original again with the right date format."
        )
