"""The command line. Commands import what they need when they run, so `--help` is instant."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from nncore.errors import NightcastError

COMMANDS = (
    *("demo", "init"),
    *("inspect", "forecast", "backtest"),
    *("run", "status", "export", "rollback", "replay", "compare"),
    *("up", "serve", "deploy", "worker", "alert"),
)

app = typer.Typer(
    help="Forecast daily closes, sales, cash and balances with nets that retrain every night.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    app.command()(getattr(import_module(f"nightcast.commands.{name}"), name))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"nightcast {version('nightcast')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Imports make many objects and no garbage: default collections take a quarter of a short run.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a narrow code page must not fail a finished forecast
    try:
        app()
    except NightcastError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
    finally:
        gc.freeze()  # spares the collections at exit
