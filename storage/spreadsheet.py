"""Tables written for people and their spreadsheets."""

from pathlib import Path

import pandas as pd

from nncore.errors import DataError
from storage.atomic import replacing


def to_csv_text(frame: pd.DataFrame) -> str:
    return frame.to_csv(index=False)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    if path.suffix not in (".csv", ".parquet"):
        raise DataError(f"Cannot write {path.name}: end the name in .csv or .parquet.")
    with replacing(path) as temporary:
        (frame.to_csv if path.suffix == ".csv" else frame.to_parquet)(temporary, index=False)
