"""Find the header and the first row of data among titles, notes and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import edges, label
from storage.files.numbers import MISSING, is_number
from storage.files.options import ReadOptions
from storage.files.spelling import spell

HEAD_ROWS = 200
_CONVINCING = 20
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
    # Under a header of several rows, pandas gives the name of the dates a row of its own.
    filled = [
        n for n in filled if not (dated and n < start and "".join(map(label, rows[n])).lower() == "date")
    ]
    above = _block_above([number for number in filled if number < start])
    width = max([width, *(len(rows[number]) for number in above)])
    block = {number: [*map(label, rows[number]), *[""] * (width - len(rows[number]))] for number in above}
    chosen = _header_rows(block, column) if dated else above
    # A row of numbers under the header is data with a bad date, and is reported as such.
    below = [n for n in above if chosen and n > chosen[-1] and any(map(is_number, block[n]))]
    below += [n for n in above if dated and not chosen and _is_misdated(block[n], column)]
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
    found = {}
    for column in edges(range(max(map(len, rows)))):
        found[column] = _dated_in(rows, column, options)
        if len(found[column]) >= min(_CONVINCING, len(rows) * 0.6):
            break
    return max(found.items(), key=lambda item: len(item[1]))


def _dated_in(rows: Rows, column: int, options: ReadOptions) -> list[int]:
    dated: list[int] = []
    named = False
    for number, row in enumerate(rows):
        if _is_dated(row, column, named):
            if any(is_number(cell) for position, cell in enumerate(row) if position != column):
                dated.append(number)
        elif not named and column < len(row) and _names_dates(label(row[column]), options):
            # A date or two above the header say when the file was made.
            named, dated = True, dated if len(dated) > 2 else []
        if len(dated) == _CONVINCING:
            break
    return dated


def _names_dates(name: str, options: ReadOptions) -> bool:
    return name.casefold() == (options.date_column or "date").casefold() or vocabulary.names_dates(name)


def _block_above(filled: list[int]) -> list[int]:
    """The last unbroken run."""
    return [number for back, number in enumerate(reversed(filled)) if number == filled[-1] - back][::-1]


def _header_rows(block: dict[int, list[str]], dates: int) -> list[int]:
    others = {number: [c for i, c in enumerate(row) if c and i != dates] for number, row in block.items()}
    others = {n: cells for n, cells in others.items() if cells and not _is_misdated(block[n], dates)}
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


def _is_misdated(row: list[str], dates: int) -> bool:
    cells = [cell for position, cell in enumerate(row) if cell and position != dates]
    return any(map(str.isdigit, row[dates])) and bool(cells) and all(map(is_number, cells))


def _names_tickers(corner: str, cells: list[str], fields: list[str]) -> bool:
    """Whether this row, next to Open, High, Low and Close, holds tickers rather than units."""
    if vocabulary.key(corner).removesuffix("s") in vocabulary.TICKER or len(set(fields)) < len(fields):
        return True
    has_volume = any(vocabulary.key(field) in vocabulary.VOLUME for field in fields)
    return has_volume and len(cells) == len(fields) and len(set(cells)) == 1 and cells[0] not in MISSING


def _refuse_unheaded_cells(rows: Rows, dated: list[int], width: int) -> None:
    for number in dated:
        if any(map(label, rows[number][width:])):
            raise too_many_cells(number + 1)


def too_many_cells(line: int) -> DataError:
    return DataError(
        f"Line {line} has more cells than the header. Put quotes around numbers and names that contain "
        "the separator, or name every column."
    )
