from pathlib import Path

import typer

from nightcast.commands.usual_config import demo_config

JOB = "nightcast-demo"
JOB_FILE = f"""# Written by `nightcast demo`. The closes are those that the arch package ships.
[jobs.{JOB}]
source = {{ type = "file", path = "demo.csv" }}
kind = "price"
horizon = 5
"""
CLOSES = {"S&P 500": ("sp500", "Close"), "NASDAQ": ("nasdaq", "Close"), "WTI": ("wti", "DCOILWTICO")}
# WTI goes on a few days longer than the indices.
FIRST_DAY, LAST_DAY = "1999-01-04", "2018-12-28"
NEXT_STEPS = """
Next:
  nightcast serve           the forecasts as web pages
  nightcast forecast FILE   forecast a file of your own
  nightcast init            write a job that runs every night"""


def demo() -> None:
    """Run the tracked nightly flow on real closes, with no network."""
    from datetime import date

    from nightcast.running import run_jobs
    from nightcast.terminal import say

    config = demo_config()
    _write_job(config)
    if status := run_jobs(config, JOB, date.fromisoformat(LAST_DAY), resynthesize=False):
        raise typer.Exit(status)
    say(NEXT_STEPS)


def _write_job(config: Path) -> None:
    from importlib.metadata import distribution

    import pandas as pd

    from storage.atomic import replacing
    from storage.spreadsheet import write_table

    closes = {}
    for name, (data_set, column) in CLOSES.items():
        # Read directly: importing arch takes seconds.
        path = Path(str(distribution("arch").locate_file(f"arch/data/{data_set}/{data_set}.csv.gz")))
        table = pd.read_csv(path, index_col="Date", parse_dates=True, date_format="%m/%d/%Y", na_values=".")
        closes[name] = table[column]
    wide = pd.DataFrame(closes).loc[FIRST_DAY:LAST_DAY].dropna(how="all")
    write_table(wide.reset_index(names="date"), config.with_suffix(".csv"))
    with replacing(config) as temporary:
        temporary.write_text(JOB_FILE, encoding="utf-8")
