"""Send a file, or each file of a folder or zip archive, to the reader of its format."""

import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from nncore.errors import DataError
from storage.files.collection import read_collection
from storage.files.grid import Grid, label, listed
from storage.files.interpret import interpret
from storage.files.limits import check_limit, check_shape
from storage.files.options import Reading, ReadOptions
from storage.files.text import read_text
from storage.files.text_body import Opener
from storage.frames import grid_of

_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
_PARQUET = (".parquet", ".pq")
_TABLES = (".csv", ".tsv", ".txt", *_WORKBOOKS, *_PARQUET)


@dataclass(frozen=True)
class _File:
    path: PurePath
    size: int
    open: Opener


def read_path(path: Path, options: ReadOptions) -> Reading:
    if path.is_dir():
        files = [_on_disk(child) for child in sorted(path.iterdir()) if child.is_file()]
        return _read_several(path.name, files, (*_TABLES, ".zip"), options)
    if not path.is_file():
        raise DataError(f"There is no file or folder {path}.")
    return _read(_on_disk(path), options)


def _on_disk(path: Path) -> _File:
    return _File(PurePath(path.name), path.stat().st_size, lambda: path.open("rb"))


def _read(file: _File, options: ReadOptions) -> Reading:
    try:
        check_limit(file.size, "bytes")
        if file.path.suffix.lower() == ".zip":
            with file.open() as stream:
                return _read_archive(stream, options)
        return interpret(_grid(file, options), options)
    except DataError as error:
        error.args = (f"{file.path}: {error}",)
        raise
    except OSError as error:
        raise DataError(f"{file.path}: {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise DataError(f"{file.path}: It cannot be unpacked ({error}).") from None


def _grid(file: _File, options: ReadOptions) -> Grid:
    suffix, name = file.path.suffix.lower(), label(file.path.stem)
    if suffix not in _WORKBOOKS + _PARQUET:
        return read_text(file.open, file.size, name, options)
    with file.open() as stream:
        if suffix in _PARQUET:
            return replace(_parquet_grid(stream, options), name=name)
        from storage.files.workbook import read_workbook

        return read_workbook(stream, file.size, name, options)


def _parquet_grid(stream: IO[bytes], options: ReadOptions) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream)
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_limit(sum(group.total_byte_size for group in groups), "bytes")
        return grid_of(file.read().to_pandas(date_as_object=False), options)
    except pa.ArrowException as error:
        raise DataError(f"It cannot be opened as Parquet ({error}).") from None


def _read_archive(stream: IO[bytes], options: ReadOptions) -> Reading:
    # zipfile stops at a member's declared size, so checking that size is enough against bombs.
    with zipfile.ZipFile(stream) as archive:
        members = sorted((m for m in archive.infolist() if not m.is_dir()), key=lambda m: m.filename)
        if any(member.flag_bits & 1 for member in members):
            raise DataError("It is protected by a password. Unpack it first.")
        files = [_File(PurePath(m.filename), m.file_size, partial(archive.open, m)) for m in members]
        return _read_several("It", files, _TABLES, options)


def _read_several(title: str, files: list[_File], suffixes: tuple[str, ...], options: ReadOptions) -> Reading:
    # Hidden files, and the locks of open workbooks, are not the user's data.
    files = [file for file in files if not file.path.name.startswith((".", "~$"))]
    tables = [f for f in files if f.path.suffix.lower() in suffixes and f.path.stem.lower() != "readme"]
    if not tables:
        raise DataError(f"{title} holds no file ending in {', '.join(suffixes)}.")
    check_limit(len(tables), "files")
    check_limit(sum(file.size for file in tables), "bytes")
    readers = {str(file.path): partial(_read, file) for file in tables}
    reading = _read(tables[0], options) if len(tables) == 1 else read_collection(readers, options)
    if others := [str(file.path) for file in files if str(file.path) not in readers]:
        reading.notes.append(f"Left out the files {listed(others)}: not tables.")
    return reading
