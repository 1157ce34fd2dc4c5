"""Find the header and the first row of data among titles, notes and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import distinct_names, edges, find_name, label, listed, quoted, split_names
from storage.files.numbers import is_number
from storage.files.options import ReadOptions, remedy
from storage.files.spelling import spell

HEAD_ROWS = 200
Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Header:
    """The rows that name the columns (none, one or several) and where the data start."""

    levels: list[list[str]]
    start: int
    width: int
    dated_rows: int
    notes: list[str]


def find_header(rows: Rows, options: ReadOptions) -> Header:
    filled = [number for number, row in enumerate(rows) if any(map(label, row))]
    if not filled:
        raise DataError("It is empty.")
    column, dated = _dated_rows(rows, options)
    start = dated[0] if dated else filled[0] + 1
    while dated and start and _is_dated(rows[start - 1], column, False):
        start -= 1
    width = max(len(rows[number]) for number in dated or filled)
    above = _block_above([number for number in filled if number < start])
    width = max([width, *(len(rows[number]) for number in above)])
    block = {number: [*map(label, rows[number]), *[""] * (width - len(rows[number]))] for number in above}
    chosen = _header_rows(block, column) if dated else above
    # A row of numbers under the header is data with a bad date, and is reported as such.
    below = [n for n in above if chosen and n > chosen[-1] and any(map(is_number, block[n]))]
    start = min(below, default=start)
    if chosen:
        _refuse_unheaded_cells(rows, dated, max(len(rows[number]) for number in chosen))
    skipped = [str(number + 1) for number in filled if number < start and number not in chosen]
    notes = [f"Skipped titles, notes or units in rows {', '.join(skipped)}."] if skipped else []
    return Header([block[number] for number in chosen], start, width, len(dated), notes)


def _is_dated(row: Sequence[Any], column: int, counts: bool) -> bool:
    return column < len(row) and spell(row[column], counts) is not None


def _dated_rows(rows: Rows, options: ReadOptions) -> tuple[int, list[int]]:
    """The column likeliest to hold dates, and the rows that have a date there and a number elsewhere."""
    best: tuple[int, list[int]] = (0, [])
    for column in edges(range(max(map(len, rows)))):
        named, dated = False, []
        for number, row in enumerate(rows):
            if not _is_dated(row, column, named):
                named = named or (column < len(row) and _names_dates(label(row[column]), options))
            elif any(is_number(cell) for position, cell in enumerate(row) if position != column):
                dated.append(number)
        best = max(best, (column, dated), key=lambda found: len(found[1]))
        if len(dated) > len(rows) / 2:
            break
    return best


def _names_dates(name: str, options: ReadOptions) -> bool:
    return name.casefold() == (options.date_column or "date").casefold() or vocabulary.names_dates(name)


def _block_above(filled: list[int]) -> list[int]:
    """The last unbroken run."""
    return [number for back, number in enumerate(reversed(filled)) if number == filled[-1] - back][::-1]


def _header_rows(block: dict[int, list[str]], dates: int) -> list[int]:
    others = {number: [c for i, c in enumerate(row) if c and i != dates] for number, row in block.items()}
    others = {number: cells for number, cells in others.items() if cells}
    if not others:
        return []

    def merit(number: int) -> tuple[bool, int, int, int]:
        cells, corner = others[number], block[number][dates]
        words = sum(not is_number(cell) for cell in cells) + bool(corner)
        named = vocabulary.key(corner) in vocabulary.DATE and len(cells) * 2 > max(map(len, others.values()))
        return named, len(set(cells)), words, number

    fields = next((n for n, cells in others.items() if any(map(vocabulary.names_quotes, cells))), None)
    if fields is not None and any(vocabulary.key(cell) in vocabulary.CLOSE for cell in others[fields]):
        for number in (fields + 1, fields - 1):
            if number in others and _names_tickers(block[number][dates], others[number], others[fields]):
                return sorted((fields, number))
    best = max(others, key=merit)
    repeats = len(set(others[best])) < len(others[best])
    partner = next((n for n in (best - 1, best + 1) if len(set(others.get(n, ()))) > 1), None)
    return sorted((best, partner)) if repeats and partner is not None else [best]


def _names_tickers(corner: str, cells: list[str], fields: list[str]) -> bool:
    """Whether this row, next to Open, High, Low and Close, holds tickers rather than units."""
    if vocabulary.key(corner).removesuffix("s") in vocabulary.TICKER or len(set(fields)) < len(fields):
        return True
    has_volume = any(vocabulary.key(field) in vocabulary.VOLUME for field in fields)
    return has_volume and len(cells) == len(fields) and len(set(cells)) == 1


def _refuse_unheaded_cells(rows: Rows, dated: list[int], width: int) -> None:
    for number in dated:
        if any(map(label, rows[number][width:])):
            raise too_many_cells(number + 1)


def too_many_cells(line: int) -> DataError:
    return DataError(
        f"Line {line} has more cells than the header. Put quotes around numbers and names that contain "
        "the separator, or name every column."
    )


@dataclass(frozen=True)
class Naming:
    """Names for the columns worth keeping, by position."""

    names: dict[int, str]
    are_series: bool
    notes: list[str]


def name_columns(levels: list[list[str]], width: int, options: ReadOptions) -> Naming:
    """Flatten the header. Of fields by tickers, one field is kept and named by ticker."""
    if len(levels) == 2:
        for fields, tickers in (levels, levels[::-1]):
            if field := _field_among(fields, options):
                return _one_field(fields, tickers, field)
    if len(levels) > 1:
        levels = [_spread(level) for level in levels[:-1] if len(set(level) - {""}) > 1] + levels[-1:]
    names = [" ".join(filter(None, parts)) for parts in zip(*levels, strict=True)] or [""] * width
    return Naming(dict(enumerate(distinct_names(names))), False, [])


def _spread(level: list[str]) -> list[str]:
    """A merged cell names the columns to its right."""
    return list(accumulate(level, lambda left, cell: cell or left))


def _field_among(level: list[str], options: ReadOptions) -> str | None:
    names = [name for name in dict.fromkeys(level) if name]
    closes = [name for word in vocabulary.CLOSE for name in names if vocabulary.key(name) == word]
    if not closes:
        return None
    if options.value_column is None:
        asked = (find_name(name, names) for name in split_names(options.series, names))
        return next((name for name in asked if name and vocabulary.names_quotes(name)), closes[0])
    if found := find_name(options.value_column, names):
        return found
    raise DataError(
        f"There is no column {quoted(options.value_column)}. Choose among {listed(names)} with "
        f"{remedy('value_column', closes[0])}."
    )


def _one_field(fields: list[str], tickers: list[str], field: str) -> Naming:
    kept = {}
    for position, (own, ticker, spread) in enumerate(zip(fields, tickers, _spread(tickers), strict=True)):
        if own == field or (not own and ticker and position and _spread(fields)[position] == field):
            kept[position] = ticker or spread
        elif not (own and spread) or vocabulary.key(own) in ("price", "attributes", *vocabulary.DATE):
            kept[position] = "date" if position == 0 or vocabulary.names_dates(own + ticker) else ""
    names = dict(zip(kept, distinct_names(kept.values()), strict=True))
    return Naming(names, True, [f"Each ticker's series is its {field!r}."])
