"""Options that the commands on jobs share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("nightcast.toml")
Config = Annotated[Path, typer.Option(metavar="FILE", help="The job file.")]
JobName = Annotated[str, typer.Argument(metavar="JOB", help="A job of the job file.")]


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2024-01-31") from None
