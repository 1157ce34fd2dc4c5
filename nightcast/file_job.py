"""The files that `forecast` and `backtest` read and write."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from nightcast.terminal import say
from nncore.dataset import Dataset
from nncore.errors import DataError, SettingsError
from nncore.model import Model
from storage.atomic import replacing
from storage.files import Reading, ReadOptions, read_series
from storage.files.grid import find_name
from storage.input_tables import joined, problems_of, read_input
from storage.spreadsheet import check_suffix, write_table

if TYPE_CHECKING:
    from nncore.backtest import Backtest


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
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise SettingsError(f"Cannot write {self.report.name}: end the report's name in .html.")
        for path in filter(None, (self.out, self.report)):
            _check_writable(path)
        for source in filter(Path.exists, [self.file, *map(Path, self.drivers + self.known)]):
            if self.out and self.out.exists() and self.out.samefile(source):
                raise SettingsError(f"{self.out} is an input; writing to it would lose your data.")
            if self.out and self.out.parent.exists() and self.out.parent.samefile(source):
                raise SettingsError(
                    f"{self.out} would be read as data from the folder {source}; write it elsewhere."
                )

    def read(self, options: ReadOptions) -> Tables:
        """A series of `file` that serves as an input is not forecast too, unless `--series` names it."""
        main = read_series(self.file, options)
        series, names = main.table, list(main.table["series"].cat.categories)
        taken = [find_name(item, names) for item in (*self.drivers, *self.known) if not Path(item).exists()]
        if not options.series and (left := [name for name in names if name not in taken]) and any(taken):
            series, names = series[series["series"].isin(left)], left
        drivers, known = (
            joined([self._input(item, options, names, titled) for item in items]) if items else None
            for items, titled in ((self.drivers, False), (self.known, True))
        )
        driving, ahead = (found.table if found else None for found in (drivers, known))
        return Tables(series, driving, ahead, problems_of(main, drivers, known))

    def write(
        self,
        table: pd.DataFrame,
        model: Model,
        data: Dataset,
        problems: dict[str, str],
        backtest: "Backtest | None" = None,
    ) -> None:
        if self.out:
            write_table(table, self.out)
            say(f"Wrote the forecast table to {self.out}")
        if self.report:
            from tasks.report.document import render_report

            report = render_report(self.file.name, model, data, table, problems, backtest)
            with replacing(self.report) as temporary:
                temporary.write_text(report, encoding="utf-8")
            say(f"Wrote the report to {self.report}")

    def _input(self, item: str, options: ReadOptions, series: list[str], titled: bool) -> Reading:
        path = Path(item)
        title = path.stem if titled else None
        if path.exists():
            return read_input(partial(read_series, path), options.for_inputs(), series, title)
        try:
            return read_input(
                partial(read_series, self.file), replace(options, series=(item,)), series, title
            )
        except (DataError, SettingsError) as error:
            raise DataError(f"There is no file {item!r}, so it was taken for a name in {error}") from None


def _check_writable(path: Path) -> None:
    """Before the work, not after it."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir():
        raise SettingsError(f"Cannot write {path}: it is a folder.")
    if not folder.is_dir():
        raise SettingsError(f"Cannot write {path}: {folder} is not a folder.")
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise SettingsError(f"Cannot write {path}: it or its folder is read-only.")
