from typing import Annotated

import typer

from nightcast.commands.job_options import JobName
from nightcast.commands.usual_config import ConfigOrDemo, usual_config


def rollback(
    job: JobName,
    to: Annotated[
        int | None, typer.Option(metavar="VERSION", help="By default, the champion before this one.")
    ] = None,
    config: ConfigOrDemo = None,
) -> None:
    """Make an earlier version the champion.

    It is held as it is for one synthesis period.
    """
    from storage.home import state_home
    from storage.jobs import find_job
    from storage.rollback import roll_back

    config = config or usual_config()
    state = roll_back(find_job(config, job), state_home(config), to)
    assert state.champion is not None
    typer.echo(
        f"The champion of {job} is now version {state.champion.number}, trained through "
        f"{state.champion.trained_through}. Its weights are held until {state.held_until}.\n"
        "The next run forecasts with it; forecasts already issued stay in the ledger."
    )
    if state.former_net:
        typer.echo(f"The net before it last served as version {state.former_net}.")
    if state.tracking.error:
        typer.echo(f"MLflow's alias follows on a later run: {state.tracking.error}", err=True)
