"""Excel workbooks, old and new, and OpenDocument ones."""

import zipfile
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nncore.errors import DataError
from storage.files.grid import Grid, find_name, listed, quoted
from storage.files.header import HEAD_ROWS, find_header
from storage.files.limits import check_limit, check_shape
from storage.files.naming import name_columns
from storage.files.options import ReadOptions, remedy


def read_workbook(stream: IO[bytes], size: int, name: str, options: ReadOptions) -> Grid:
    check_limit(size, "bytes of workbook")
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            check_limit(sum(member.file_size for member in archive.infolist()), "bytes of workbook")
    stream.seek(0)
    try:
        with CalamineWorkbook.from_filelike(stream) as workbook:
            title, rows = _choose_sheet(workbook, options)
    except CalamineError as error:
        raise DataError(f"It cannot be opened as a workbook ({error}). Save it again, or as CSV.") from None
    header = find_header(rows[:HEAD_ROWS], options)
    naming = name_columns(header.levels, header.width, options)
    body = pd.DataFrame(rows[header.start :], columns=range(header.width), dtype=object)
    return Grid(
        {column: body[position].infer_objects() for position, column in naming.names.items()},
        pd.RangeIndex(header.start + 1, len(rows) + 1),
        name=title if options.sheet else name,
        decimal=options.decimal,
        trusts_point=False,
        headed=bool(header.levels),
        columns_are_series=naming.are_series,
        notes=[f"Sheet {quoted(title)}.", *header.notes, *naming.notes],
    )


def _choose_sheet(workbook: CalamineWorkbook, options: ReadOptions) -> tuple[str, list[list[Any]]]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet:
        titles = [sheet.name for sheet in sheets]
        if (title := find_name(options.sheet, titles)) is None:
            raise DataError(f"There is no sheet {quoted(options.sheet)}. The sheets are {listed(titles)}.")
        return title, _rows(workbook, title)
    visible = {s.name: _rows(workbook, s.name) for s in sheets if s.visible == SheetVisibleEnum.Visible}
    filled = {title: rows for title, rows in visible.items() if any(map(any, rows[:HEAD_ROWS]))}
    if not filled:
        raise DataError("It is empty.")
    dated = {title: find_header(rows[:HEAD_ROWS], options).dated_rows for title, rows in filled.items()}
    tables = [title for title, count in dated.items() if count > 1]
    if len(tables) > 1:
        raise DataError(
            f"Several sheets hold dated values: {listed(tables)}. Choose with {remedy('sheet', tables[0])}."
        )
    title = max(dated, key=dated.__getitem__)
    return title, filled[title]


def _rows(workbook: CalamineWorkbook, title: str) -> list[list[Any]]:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
    if sheet.end is None:
        return []
    check_shape(sheet.end[0], sheet.end[1])
    return sheet.to_python(skip_empty_area=False)
