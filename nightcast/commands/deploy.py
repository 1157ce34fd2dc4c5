"""`nightcast deploy`: the job file's schedules and alerts, on a Prefect server."""

from typing import Annotated

import typer

from nightcast.commands.job_options import DEFAULT_CONFIG, Config

DEFAULT_POOL = "nightcast"
Pool = Annotated[str, typer.Option(metavar="NAME", help="The Prefect work pool.")]


def deploy(
    config: Config = DEFAULT_CONFIG,
    pool: Pool = DEFAULT_POOL,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also remove the deployments of any other job file.")
    ] = False,
) -> None:
    """Schedule the jobs on the server at PREFECT_API_URL."""
    from nightcast.deploying import connect, deploy_file
    from storage.jobs.loading import read_job_file

    jobs = read_job_file(config).jobs
    connect(config)
    deploy_file(config, jobs, pool, replace)
    option = "" if pool == DEFAULT_POOL else f" --pool {pool}"
    typer.echo(f"Runs start once `nightcast worker{option}` is up and can read {config.absolute()}.")
