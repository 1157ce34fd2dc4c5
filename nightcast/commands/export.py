from pathlib import Path
from typing import Annotated

import typer

from nightcast.commands.job_options import JobName
from nightcast.commands.usual_config import ConfigOrDemo, usual_config


def export(
    job: JobName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file to write.")],
    config: ConfigOrDemo = None,
) -> None:
    """Write a job's ledger: every forecast issued, with its outcome."""
    from nncore.errors import NightcastError
    from storage.home import job_folder, state_home
    from storage.jobs import find_job
    from storage.ledger import Ledger
    from storage.spreadsheet import check_suffix, write_table
    from storage.state import settle_if_idle

    check_suffix(out)
    config = config or usual_config()
    folder = job_folder(state_home(config), find_job(config, job).name)
    settle_if_idle(folder)
    ledger = Ledger(folder).read()
    if ledger.empty:
        raise NightcastError(f"{job} has issued no forecasts yet. Start with `nightcast run`.")
    write_table(ledger, out)
    typer.echo(f"Wrote {len(ledger):,} forecasts, {ledger['actual'].count():,} with an outcome, to {out}")
