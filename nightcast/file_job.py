"""The files that `forecast` and `backtest` read and write."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from nightcast.forecaster import DataWarning
from nightcast.terminal import say
from nncore.errors import DataError, SettingsError
from storage.atomic import replacing
from storage.files import Reading, ReadOptions, read_series
from storage.spreadsheet import check_suffix, write_table

# The commands print the problems themselves.
warnings.simplefilter("ignore", DataWarning)


@dataclass(frozen=True)
class Tables:
    series: pd.DataFrame
    drivers: pd.DataFrame | None
    known: pd.DataFrame | None
    problems: dict[str, str]


@dataclass(frozen=True)
class FileJob:
    """Each of `drivers` and `known` is a file, or the name of a series in `file`."""

    file: Path
    drivers: list[str]
    known: list[str]
    out: Path | None
    report: Path | None

    def __post_init__(self) -> None:
        if self.out:
            check_suffix(self.out)
        sources = [path for path in map(Path, (self.file, *self.drivers, *self.known)) if path.exists()]
        for path in filter(None, (self.out, self.report)):
            if path.is_dir():
                raise SettingsError(f"{path} is a folder; name a file to write")
            if path.exists() and any(path.samefile(source) or source.samefile(path.parent) for source in sources):
                raise SettingsError(f"{path} is an input; writing to it would lose your data")
        if self.out and self.report and self.out.resolve() == self.report.resolve():
            raise SettingsError("--out and --report name the same file")

    def read(self, options: ReadOptions) -> Tables:
        """A series that serves as an input is not forecast too, unless `--series` names it."""
        main = read_series(self.file, options)
        drivers, known = ([self._input(item, options) for item in items] for items in (self.drivers, self.known))
        inputs = {name for reading in (*drivers, *known) for name in reading.table["series"].unique()}
        taken = main.table["series"].isin(inputs)
        series = main.table if options.series or taken.all() or not inputs else main.table[~taken]
        problems = {name: why for reading in (main, *drivers, *known) for name, why in reading.problems.items()}
        return Tables(series, _joined(drivers), _joined(known), problems)

    def write(self, table: pd.DataFrame, render_report: Callable[[], str]) -> None:
        if self.out:
            write_table(table, self.out)
            say(f"Wrote {len(table):,} forecasts to {self.out}")
        if self.report:
            with replacing(self.report) as temporary:
                temporary.write_text(render_report(), encoding="utf-8")
            say(f"Wrote the report to {self.report}")

    def _input(self, item: str, options: ReadOptions) -> Reading:
        if Path(item).exists():
            return read_series(Path(item), ReadOptions(date_order=options.date_order, encoding=options.encoding))
        try:
            return read_series(self.file, replace(options, series=(item,)))
        except (DataError, SettingsError) as error:
            raise DataError(f"{item!r} is neither a file nor a series in {self.file.name}. {error}") from None


def _joined(readings: list[Reading]) -> pd.DataFrame | None:
    return pd.concat([reading.table for reading in readings]) if readings else None
