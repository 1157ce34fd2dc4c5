"""A folder of Parquet files that never change, one a night, each named for the dates it covers.

The names let a reader open only the files it needs. Each file has a spare copy that replaces it if damaged.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nncore.errors import NightcastError
from storage.atomic import replacing

FORMAT = 1
FORMAT_KEY = b"nightcast.format"
# Rows come by series, so one series' page reads one group of each night's file.
GROUP_ROWS = 4096


class DamagedFileError(NightcastError):
    """A Parquet file is missing or cannot be read."""


def write_parquet(frame: pd.DataFrame, path: Path) -> None:
    columns = {
        name: _stored(pa.array(column.array if column.dtype.kind == "O" else column.to_numpy()))
        for name, column in frame.items()
    }
    table = pa.table(columns, metadata={FORMAT_KEY: str(FORMAT)})
    with replacing(path) as temporary:
        pq.write_table(
            table,
            temporary,
            GROUP_ROWS,
            write_page_checksum=True,
            write_statistics=["series"],
            use_dictionary=["series"],
        )


def read_parquet(path: Path, columns: list[str] | None = None, series: list[str] | None = None) -> pa.Table:
    """With `series`, the groups of rows that cannot hold one of them are skipped."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            written_format = int(file.metadata.metadata[FORMAT_KEY])
            if written_format <= FORMAT:
                return file.read_row_groups(_groups_with(file, series), columns, use_threads=False)
    except (OSError, pa.ArrowException, KeyError, TypeError, ValueError) as error:
        raise DamagedFileError(f"{path} is damaged or missing. Restore it from a backup.") from error
    raise NightcastError(f"{path} was written by a later Nightcast (format {written_format}). Upgrade.")


def _groups_with(file: pq.ParquetFile, series: list[str] | None) -> list[int]:
    groups = range(file.num_row_groups)
    if not series or len(groups) == 1:
        return list(groups)
    column, first, last = file.schema.names.index("series"), min(series), max(series)
    spans = (file.metadata.row_group(group).column(column).statistics for group in groups)
    return [
        group
        for group, span in enumerate(spans)
        if not span.has_min_max or (span.min <= last and first <= span.max)  # none for very long names
    ]


def _stored(column: pa.Array) -> pa.Array:
    """One type for all nights, however a night's frame happened to hold its names and dates."""
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us"))
    is_text = pa.types.is_dictionary(column.type) or pa.types.is_large_string(column.type)
    return column.cast(pa.string()) if is_text else column


@dataclass(frozen=True)
class DatedFiles:
    folder: Path
    name: str

    @property
    def copies(self) -> tuple[Path, Path]:
        return self.folder / self.name, self.folder / "spare" / self.name

    def write(self, night: int, frame: pd.DataFrame) -> None:
        if frame.empty:
            return
        name = f"{night:06d}_{frame['date'].min():%Y-%m-%d}_{frame['date'].max():%Y-%m-%d}.parquet"
        main, spare = self.copies
        write_parquet(frame, main / name)
        _copy(main / name, spare / name)

    def names(self) -> list[str]:
        return sorted({path.name for copy in self.copies for path in copy.glob("[0-9]*_*_*.parquet")})

    def last_night(self) -> int:
        return max((int(name.split("_")[0]) for name in self.names()), default=0)

    def read(
        self,
        since: pd.Timestamp | None = None,
        series: list[str] | None = None,
        columns: list[str] | None = None,
    ) -> pd.DataFrame | None:
        """The rows dated `since` or later, oldest night first; None if no file covers those dates."""
        first = "" if since is None else f"{since:%Y-%m-%d}"
        wanted = None if series is None else pa.array(series, pa.string())
        tables = []
        for name in self.names():
            if name.split("_")[2] >= first:
                table = self._read(name, columns, series)
                if wanted is not None:
                    table = table.filter(pc.is_in(table["series"], wanted))
                if name.split("_")[1] < first:
                    table = table.filter(pc.greater_equal(table["date"], pa.scalar(since)))
                tables.append(table)
        return pd.DataFrame(pa.concat_tables(tables).to_pandas()) if tables else None

    def _read(self, name: str, columns: list[str] | None, series: list[str] | None) -> pa.Table:
        main, spare = self.copies
        try:
            return read_parquet(main / name, columns, series)
        except DamagedFileError:
            try:
                read_parquet(spare / name)
            except DamagedFileError:
                raise DamagedFileError(
                    f"{main / name} and its copy in {spare} are both damaged. "
                    "Restore one from a backup, or delete both to go on without that night."
                ) from None
            _copy(spare / name, main / name)
            return read_parquet(main / name, columns, series)


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as temporary:
        shutil.copyfile(source, temporary)
