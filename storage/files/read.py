"""Read a file or a folder of files."""

from pathlib import Path

from storage.files.options import Reading, ReadOptions


def read_series(path: Path | str, options: ReadOptions | None = None) -> Reading:
    import pandas as pd

    from storage.frames import to_long

    path, options = Path(path), options or ReadOptions()
    table = to_long(pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path))
    if options.series:
        table = to_long(table[table["series"].isin(options.series)].astype({"series": str}))
    return Reading(table)
