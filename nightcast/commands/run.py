from datetime import date
from typing import Annotated

import typer

from nightcast.commands.job_options import DEFAULT_CONFIG, Config, parse_date


def run(
    config: Config = DEFAULT_CONFIG,
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Run only this job.")] = None,
    as_of: Annotated[
        date | None,
        typer.Option(parser=parse_date, metavar="DATE", help="Behave as on the night after this date."),
    ] = None,
    resynthesize: Annotated[
        bool, typer.Option("--resynthesize", help="Synthesise a new net to challenge the champion.")
    ] = False,
) -> None:
    """Run tonight's flow for every job.

    The exit status is 1 if a job failed, and 3 if some series got no forecast.
    """
    from nightcast.running import run_jobs

    raise typer.Exit(run_jobs(config, job, as_of, resynthesize))
