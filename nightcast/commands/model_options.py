"""The flags that `forecast` and `backtest` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightcast.commands.reading_options import flag

if TYPE_CHECKING:
    from nightcast.file_job import FileJob
    from nightcast.forecaster import Forecaster


def model_options(
    horizon: Annotated[int, flag("N", "How many of the series' days ahead; 1 by default.")] = 1,
    kind: Annotated[str, flag("auto|price|flow|balance", "What the values are; auto by default.")] = "auto",
    seed: Annotated[int, flag("N", "The same data and seed give the same forecast.")] = 0,
    country: Annotated[str | None, flag("CODE", "Whose public holidays apply, e.g. GB or DE-BY.")] = None,
    preset: Annotated[
        str, flag("NAME", "A published system: forecast, thesis, rouble, two-layer or classical.")
    ] = "default",
    trainer: Annotated[str | None, flag("NAME", "Another training rule, e.g. levenberg-marquardt.")] = None,
) -> "Forecaster":
    from nightcast.forecaster import Forecaster

    return Forecaster(horizon, kind=kind, seed=seed, country=country, preset=preset, trainer=trainer)


def file_options(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table, a zip archive or a folder.")],
    drivers: Annotated[list[str] | None, flag("NAME|FILE", "Inputs: series of FILE, or other files.")] = None,
    known: Annotated[list[str] | None, flag("NAME|FILE", "Inputs known ahead, such as promotions.")] = None,
    out: Annotated[Path | None, flag("F", "Write the forecast table, as .csv or .parquet.")] = None,
    report: Annotated[Path | None, flag("F", "Write the report, as .html.")] = None,
) -> "FileJob":
    from nightcast.file_job import FileJob

    return FileJob(file, _items(drivers), _items(known), out, report)


def _items(given: list[str] | None) -> list[str]:
    parts = (part for item in given or () for part in ([item] if Path(item).exists() else item.split(",")))
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))
