"""`nightcast worker`: the process that runs deployed jobs."""

from typing import Annotated

import typer

from nightcast.commands.deploy import DEFAULT_POOL, Pool
from nightcast.commands.job_options import DEFAULT_CONFIG, Config

DEFAULT_LIMIT = 2


def worker(
    config: Config = DEFAULT_CONFIG,
    pool: Pool = DEFAULT_POOL,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most runs at once.")] = DEFAULT_LIMIT,
) -> None:
    """Run the deployed jobs when they are due."""
    from flows.worker import work
    from nightcast.deploying import connect
    from storage.jobs.loading import read_job_file

    read_job_file(config)
    connect(config)
    work(pool, limit)
