"""The rows under the header of a text file, read by pandas."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd

from nncore.errors import DataError
from storage.files.grid import Column, quoted
from storage.files.header import too_many_cells
from storage.files.limits import check_shape, most_rows
from storage.files.numbers import MISSING, is_number
from storage.files.options import DecimalMark
from storage.files.spelling import spell

Opener = Callable[[], IO[bytes]]
_BLOCK = 1 << 20
# With this as the decimal mark, 1.234 stays text until the whole column can be judged.
_NO_MARK = "\x7f"


@dataclass(frozen=True)
class Body:
    opener: Opener
    size: int
    encoding: str
    separator: str
    spaced: bool
    skipped_lines: int
    width: int


def read_body(body: Body, texts: list[int], names: list[int], mark: DecimalMark | None) -> dict[Any, Column]:
    """Columns by position. Those in `texts` stay text, and in those of `names` even NA does."""
    _refuse_too_many_lines(body)
    missing: Any = list(MISSING)
    if names:
        missing = {position: [] if position in names else missing for position in range(body.width + 1)}
    how = {"decimal": mark or _NO_MARK, "na_values": missing}
    # Letting pandas infer types is three times as fast as naming them; what it gets wrong is read again.
    columns = _parse(body, **how)
    wrong = [
        position
        for position, column in columns.items()
        if not isinstance(column.dtype, pd.StringDtype)
        and (position in texts or column.dtype.kind not in "fib")
    ]
    if wrong and len(columns[0]):
        del columns
        columns = _parse(body, dtype=dict.fromkeys(wrong, "string"), **how)
    if len(columns[0]) > 1 and columns[body.width - 1].iloc[-2:].isna().tolist() == [False, True]:
        _refuse_cut_off(body)
    # Dates and names repeat, so as codes they take a fraction of the memory.
    for position in texts:
        codes, cells = pd.factorize(columns.pop(position))
        columns[position] = pd.Series(pd.Categorical.from_codes(codes, cells, validate=False))
    return columns


def _refuse_too_many_lines(body: Body) -> None:
    """Counting is far cheaper than parsing, and a small file needs no counting."""
    lines = 0
    with body.opener() as stream:
        while body.size > 2 * most_rows(body.width) and (block := stream.read(_BLOCK)):
            check_shape(lines := lines + (block.count(b"\n") or block.count(b"\r")), body.width)


def _refuse_cut_off(body: Body) -> None:
    with body.opener() as stream:
        stream.seek(max(0, body.size - _BLOCK))
        last = re.split("[\r\n]", stream.read().decode(body.encoding, "replace"))[-1]
    cells = next(csv.reader([last], delimiter=body.separator, skipinitialspace=True))
    if len(cells) < body.width and any(map(spell, cells)) and any(map(is_number, cells)):
        raise DataError(
            f"It seems cut off: the last line, {quoted(last)}, has fewer cells than the one before."
        )


def _parse(body: Body, **how: Any) -> dict[Any, Column]:
    with io.TextIOWrapper(body.opener(), encoding=body.encoding) as text, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        for _ in range(body.skipped_lines):
            text.readline()
        try:
            frame: pd.DataFrame = pd.read_csv(
                text,
                sep=body.separator,
                # One more column than there should be shows up the rows that are too long.
                names=range(body.width + 1),
                nrows=most_rows(body.width) + 1,
                keep_default_na=False,
                skipinitialspace=body.spaced,
                skip_blank_lines=False,
                **how,
            )
        except pd.errors.ParserError as error:
            raise _explained(error, body.skipped_lines) from None
    check_shape(len(frame), body.width)
    if not isinstance(frame.index, pd.RangeIndex):
        raise too_many_cells(body.skipped_lines + 1)
    columns: dict[Any, Column] = dict(frame.items())
    if (surplus := columns.pop(body.width).notna().to_numpy()).any():
        raise too_many_cells(body.skipped_lines + int(surplus.argmax()) + 1)
    return columns


def _explained(error: Exception, skipped_lines: int) -> DataError:
    if line := re.search(r"fields in line (\d+)", str(error)):
        return too_many_cells(skipped_lines + int(line[1]))
    if row := re.search(r"string starting at row (\d+)", str(error)):
        return DataError(f"A quotation mark in line {skipped_lines + int(row[1]) + 1} is never closed.")
    return DataError(f"It is not a table ({error}).")
