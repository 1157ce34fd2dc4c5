"""Tables written for people and their spreadsheets."""

import csv
import io
import re
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nncore.errors import DataError
from storage.atomic import replacing

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = r'[,;"\t\r\n]'


def check_suffix(path: Path) -> None:
    """For refusing a name before the work that fills the file."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise DataError(f"Cannot write {path.name}: end the name in .csv or .parquet.")
    if path.is_dir():
        raise DataError(f"Cannot write {path}: it is a folder.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """CSV or Parquet by suffix. The old file stays until the new one is whole."""
    check_suffix(path)
    with replacing(path) as temporary, temporary.open("wb") as stream:
        if path.suffix.lower() == ".csv":
            _write_csv(frame, stream)
        else:
            frame.to_parquet(stream, index=False)


def to_csv_text(frame: pd.DataFrame) -> str:
    stream = io.BytesIO()
    _write_csv(frame, stream)
    return stream.getvalue().decode()


def _write_csv(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_inert(str(name)) for name in frame.columns)
    stream.write(header.getvalue().encode())
    columns = [_cells(column) for _, column in frame.items()]
    texts = (column.dictionary for column in columns if pa.types.is_dictionary(column.type))
    # Arrow quotes either all text or none.
    quote = any(pc.any(pc.match_substring_regex(text, _NEEDS_QUOTES)).as_py() for text in texts)
    options = pa.csv.WriteOptions(include_header=False, quoting_style="needed" if quote else "none")
    pa.csv.write_csv(pa.table(columns, names=list(map(str, range(len(columns))))), stream, options)


def _cells(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind in "fiu":
        return pa.array(column, from_pandas=True)
    codes, distinct = pd.factorize(column)
    if isinstance(distinct, pd.DatetimeIndex):
        whole_days = bool((distinct == distinct.normalize()).all())
        texts = [(stamp.date() if whole_days else stamp).isoformat() for stamp in distinct]
    else:
        texts = [_inert(cell) if isinstance(cell, str) else str(cell) for cell in distinct]
    return pa.DictionaryArray.from_arrays(
        codes.astype(np.int32), pa.array(texts, pa.string()), mask=codes < 0
    )


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell."""
    return f"'{text}" if _FORMULA.match(text) else text
