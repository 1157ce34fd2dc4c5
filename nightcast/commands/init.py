"""`nightcast init`: a first job file."""

import json
from pathlib import Path
from typing import Annotated

import typer

from nncore.errors import SettingsError

_EXAMPLE_SYMBOLS = ["AAPL", "MSFT", "^GSPC"]
_TEMPLATE = """\
# Nightcast's jobs. Run them with `nightcast run`; docs/job-file.md lists every key.
# Relative paths start at this file.

# A job is a set of series that share one model.
[jobs.closes]
# Yahoo's data is for personal use: check your rights before using it in a business.
source = {{ type = "yahoo", symbols = {symbols} }}
# Trading days to forecast.
horizon = 1
# When `nightcast up` runs the job: minute, hour, day, month, weekday. Choose a time after the close.
schedule = {{ cron = "30 1 * * *", timezone = "UTC" }}
# Other series that may help; those that do not are dropped.
# drivers = {{ type = "yahoo", symbols = ["EURUSD=X", "BZ=F"] }}
# A job and a model for each series.
# per_series = true

# Your own data: CSV, Excel, Parquet or a folder. `nightcast inspect FILE` shows how it is read.
# [jobs.sales]
# source = {{ type = "file", path = "sales.csv" }}
# horizon = 14
# country = "US"
# known = {{ type = "file", path = "promotions.csv" }}

# A query. The database URL stays in the environment.
# [jobs.cash]
# source = {{ type = "sql", url_env = "CASH_DB_URL", query = "SELECT atm, day, amount FROM withdrawals" }}
"""


def init(
    symbols: Annotated[
        list[str] | None, typer.Argument(metavar="[SYMBOL]...", help="Yahoo symbols, such as AAPL ^GSPC.")
    ] = None,
    config: Annotated[Path, typer.Option(help="The job file to write.")] = Path("nightcast.toml"),
) -> None:
    """Write a commented job file."""
    from storage.jobs.sources import yahoo_symbol

    written = " ".join(symbols or []).replace(",", " ").split() or _EXAMPLE_SYMBOLS
    try:
        checked = list(dict.fromkeys(map(yahoo_symbol, written)))
    except ValueError as error:
        raise SettingsError(str(error)) from None
    try:
        with config.open("x", encoding="utf-8") as file:
            file.write(_TEMPLATE.format(symbols=json.dumps(checked)))
    except FileExistsError:
        raise SettingsError(f"{config} exists and was left as it is. Edit it, or use --config.") from None
    option = "" if config == Path("nightcast.toml") else f" --config {config}"
    typer.echo(f"Wrote {config} with a job for {', '.join(checked)}. Next: nightcast run{option}")
