"""`nightcast up`: schedules, Prefect, MLflow and the web page on this machine."""

from typing import Annotated, Any

import typer

from nightcast.commands.usual_config import ConfigOrDemo, usual_config


def _port(of: str) -> Any:
    return typer.Option(min=0, max=65535, metavar="N", help=f"The port of {of}; 0 picks a free one.")


def up(
    config: ConfigOrDemo = None,
    port: Annotated[int, _port("the web page")] = 8600,
    prefect_port: Annotated[int, _port("Prefect")] = 4200,
    mlflow_port: Annotated[int, _port("MLflow")] = 5000,
) -> None:
    """Run the schedules, Prefect, MLflow and the web page."""
    from nightcast.up.supervisor import run_everything

    run_everything(config or usual_config(), port, prefect_port, mlflow_port)
