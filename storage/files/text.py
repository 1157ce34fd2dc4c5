"""Delimited text. Arrow reads regular files; pandas pads the rows of ragged ones."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nncore.errors import DataError
from storage.files import vocabulary
from storage.files.grid import Column, Grid
from storage.files.header import HEAD_ROWS, find_header, name_columns, too_many_cells
from storage.files.limits import check_shape
from storage.files.numbers import MISSING, is_number, plain, proven_mark
from storage.files.options import DecimalMark, ReadOptions, remedy
from storage.files.spelling import spell

Opener = Callable[[], IO[bytes]]
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_CHARACTERS = 4_000_000
_SAMPLE_ROWS = 20


@dataclass(frozen=True)
class _Body:
    """The rows under the header."""

    opener: Opener
    encoding: str
    separator: str
    skipped_lines: int
    width: int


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
    # Half the estimate: only what is surely too large is refused before it is counted.
    check_shape(size / max(map(len, lines)) / 2, header.width)
    naming = name_columns(header.levels, header.width, options)
    skipped = numbered[header.start - 1][1] if header.start else 0
    body = _Body(opener, options.encoding, separator, skipped, header.width)
    first = [row for row in rows[header.start :][:_SAMPLE_ROWS] if len(row) == header.width]
    mark = options.decimal or proven_mark(cell for row in first for cell in row[:100])
    columns = None
    if first and separator != " " and not any(f'{separator} "' in line for line in lines):
        types = {i: _type_of(n, [row[i] for row in first], mark, options) for i, n in naming.names.items()}
        untyped = {i: pa.large_string() if kind == pa.float64() else kind for i, kind in types.items()}
        columns = _read_regular(body, types, mark) or _read_regular(body, untyped, mark)
    try:
        columns = columns or _read_ragged(body, list(naming.names))
    except pd.errors.ParserError as error:
        raise _explained(error, skipped) from None
    notes = [f"Text separated by {_SEPARATORS[separator]}{'' if header.levels else ', with no header'}."]
    notes += ["The decimal mark is a comma."] if mark == "," else []
    return Grid(
        dict(zip(naming.names.values(), columns, strict=True)),
        pd.RangeIndex(skipped + 1, skipped + 1 + len(columns[0])),
        unit="line",
        name=name,
        decimal=mark,
        trusts_point=separator in ", ",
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


def _type_of(name: str, cells: list[str], mark: DecimalMark | None, options: ReadOptions) -> Any:
    """Only fractions are converted this early: whole numbers may yet turn out to be names or dates."""
    cells = [cell for cell in map(str.strip, cells) if cell not in MISSING]
    chosen = f"{options.series_column},{options.date_column}".casefold().split(",")
    if name.casefold() in chosen or vocabulary.names_series(name) or not all(map(is_number, cells[:1])):
        return pa.dictionary(pa.int32(), pa.string())
    if mark and any(mark in cell for cell in cells) and all(map(re.compile(plain(mark)).fullmatch, cells)):
        return pa.float64()
    return pa.large_string()


def _read_regular(body: _Body, types: dict[int, Any], mark: DecimalMark | None) -> list[Column] | None:
    """None if a row has another length or a cell is not of its column's type."""
    reading = pa.csv.ReadOptions(
        skip_rows=body.skipped_lines,
        column_names=[str(position) for position in range(body.width)],
        encoding="utf8" if body.encoding == "utf-8-sig" else body.encoding,
        block_size=max(1 << 20, body.width << 12),
    )
    parsing = pa.csv.ParseOptions(delimiter=body.separator, ignore_empty_lines=False, newlines_in_values=True)
    converting = pa.csv.ConvertOptions(
        column_types={str(position): kind for position, kind in types.items()},
        include_columns=[str(position) for position in types],
        null_values=list(MISSING),
        decimal_point=mark or ".",
    )
    batches, rows = [], 0
    try:
        with body.opener() as stream, pa.csv.open_csv(stream, reading, parsing, converting) as reader:
            for batch in reader:
                batches.append(batch)
                check_shape(rows := rows + len(batch), body.width)
            table = pa.Table.from_batches(batches, reader.schema)
    except pa.ArrowInvalid:
        return None
    # Arrow lets an unclosed quotation mark swallow the rest of the file into the last cell.
    if not rows or pc.match_substring(table.columns[-1][-1:].cast(pa.string()), "\n")[0].as_py():
        return None
    del batches
    frame = table.to_pandas(split_blocks=True, self_destruct=True, use_threads=False)
    pa.default_memory_pool().release_unused()
    return [column for _, column in frame.items()]


def _read_ragged(body: _Body, positions: list[int]) -> list[Column]:
    chunks, rows = [], 0
    with io.TextIOWrapper(body.opener(), encoding=body.encoding) as text:
        for _ in range(body.skipped_lines):
            text.readline()
        for chunk in pd.read_csv(
            text,
            sep=body.separator,
            # One more column than there should be shows up the rows that are too long.
            names=range(body.width + 1),
            dtype="string",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            chunksize=max(1000, 2_000_000 // body.width),
        ):
            surplus = (chunk[body.width].fillna("") != "").to_numpy(dtype=bool)
            if surplus.any():
                raise too_many_cells(body.skipped_lines + rows + int(surplus.argmax()) + 1)
            chunks.append(chunk[positions])
            check_shape(rows := rows + len(chunk), body.width)
    return [column for _, column in pd.concat(chunks, ignore_index=True).items()]


def _explained(error: Exception, skipped_lines: int) -> DataError:
    if line := re.search(r"fields in line (\d+)", str(error)):
        return too_many_cells(skipped_lines + int(line[1]))
    if row := re.search(r"string starting at row (\d+)", str(error)):
        return DataError(f"A quotation mark in line {skipped_lines + int(row[1]) + 1} is never closed.")
    return DataError(f"It is not a table ({error}).")
