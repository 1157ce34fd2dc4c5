"""Delimited text: the first lines show the separator, the header and the kinds of column."""

import csv
import io

import pandas as pd

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import Grid, edges
from storage.files.header import HEAD_ROWS, find_header
from storage.files.naming import name_columns
from storage.files.numbers import MISSING, is_number, is_padded, proven_mark
from storage.files.options import ReadOptions, remedy
from storage.files.spelling import spell
from storage.files.text_body import Body, Opener, read_body

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_CHARACTERS = 4_000_000
_SAMPLE_ROWS = 20


def read_text(opener: Opener, size: int, name: str, options: ReadOptions) -> Grid:
    try:
        return _read_text(opener, size, name, options)
    except UnicodeError:
        raise DataError(
            f"It is not {options.encoding.removesuffix('-sig').upper()} text. Save it as CSV UTF-8, or name "
            f"its encoding with {remedy('encoding', 'cp1252')}."
        ) from None
    except csv.Error as error:
        raise DataError(f"It is not a table, or a quotation mark is never closed ({error}).") from None


def _read_text(opener: Opener, size: int, name: str, options: ReadOptions) -> Grid:
    lines = _head(opener, options.encoding)
    separator = _separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    numbered = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in numbered]
    header = find_header(rows, options)
    naming = name_columns(header.levels, header.width, options)
    skipped = numbered[header.start - 1][1] if header.start else 0
    spaced = separator == " " or any(f"{separator} " in line for line in lines)
    body = Body(opener, size, options.encoding, separator, spaced, skipped, header.width)
    first = [row for row in rows[header.start :][:_SAMPLE_ROWS] if len(row) == header.width]
    mark = options.decimal or proven_mark(cell for row in first for cell in edges(row))
    trusts_point = separator in ", "
    texts = [i for i, n in naming.names.items() if _is_text(n, [row[i] for row in first[:2]], options)]
    names = [i for i in texts if not (first and spell(first[0][i]))]
    columns = read_body(body, texts, names, mark or ("." if trusts_point else None))
    notes = [f"Text separated by {_SEPARATORS[separator]}{'' if header.levels else ', with no header'}."]
    notes += ["The decimal mark is a comma."] if mark == "," else []
    return Grid(
        {column: columns[position] for position, column in naming.names.items()},
        pd.RangeIndex(skipped + 1, skipped + 1 + len(columns[0])),
        unit="line",
        name=name,
        decimal=mark,
        trusts_point=trusts_point,
        headed=bool(header.levels),
        columns_are_series=naming.are_series,
        notes=notes + header.notes + naming.notes,
    )


def _head(opener: Opener, encoding: str) -> list[str]:
    lines: list[str] = []
    room = _HEAD_CHARACTERS
    with io.TextIOWrapper(opener(), encoding=encoding, newline="") as text:
        while len(lines) < HEAD_ROWS and (line := text.readline(room)) and (room := room - len(line)):
            lines.append(line)
    if not lines and not room:
        raise DataError(f"It is not a table: its first line has over {_HEAD_CHARACTERS:,} characters.")
    return lines


def _separator(lines: list[str]) -> str:
    """The one that sets dates apart. Counting fields, as sniffers do, takes `1.2.2024;3,5` for commas."""
    last = [line[:1000] for line in lines if line.strip()][-_SAMPLE_ROWS:]

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(last, delimiter=separator, skipinitialspace=True) if len(row) > 1]
        dated = sum(any(map(spell, row)) and any(map(is_number, row)) for row in rows)
        return dated, len(rows) * (separator != " ")

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    if max(rows for _, rows in merits.values()) > len(last) / 2:
        del merits[" "]
    return max(merits, key=merits.__getitem__)


def _is_text(name: str, cells: list[str], options: ReadOptions) -> bool:
    """Whether the column may hold names, where NA is not missing and 007 is not 7."""
    if vocabulary.names_series(name) or name.casefold() in (options.series_column or "").casefold().split(
        ","
    ):
        return True
    cells = [cell for cell in cells if cell.strip() not in MISSING and cell.lower() not in ("true", "false")]
    return any(is_padded(cell) or not is_number(cell) for cell in cells)
