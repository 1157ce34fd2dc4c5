"""The command line. Commands import what they need when they run, so `--help` is instant."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from nncore.errors import NightcastError

COMMANDS = {
    "Start": ("demo", "init"),
    "Files": ("inspect", "forecast", "backtest"),
    "Jobs": ("run", "status", "export", "rollback", "replay", "compare"),
    "Servers": ("up", "serve", "deploy", "worker", "alert"),
}

app = typer.Typer(
    help="Forecast daily closes, sales, cash and balances with nets that retrain every night.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for names in COMMANDS.values():
    for name in names:
        if find_spec(f"nightcast.commands.{name}"):
            app.command()(getattr(import_module(f"nightcast.commands.{name}"), name))


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app()
    except (NightcastError, OSError) as error:
        sys.exit(f"Error: {error}")
