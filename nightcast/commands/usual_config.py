"""The job file of a command that only looks at jobs, when none is named."""

from pathlib import Path
from typing import Annotated

import typer

from nightcast.commands.job_options import DEFAULT_CONFIG
from storage.home import state_home

ConfigOrDemo = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The job file; by default nightcast.toml, or else the demo's."),
]


def demo_config() -> Path:
    return state_home(DEFAULT_CONFIG) / "demo.toml"


def usual_config() -> Path:
    """The job file here or, until there is one, the demo's."""
    return demo_config() if demo_config().exists() and not DEFAULT_CONFIG.exists() else DEFAULT_CONFIG
