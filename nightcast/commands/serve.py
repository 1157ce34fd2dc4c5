"""`nightcast serve`: the web pages and the HTTP API."""

from typing import Annotated

import typer

from nightcast.commands.usual_config import ConfigOrDemo


def serve(
    config: ConfigOrDemo = None,
    host: Annotated[str, typer.Option(help="Any address but loopback needs NIGHTCAST_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8600,
) -> None:
    """Serve the web pages and the HTTP API."""
    from nightcast.web.server import run_server

    run_server(config, host, port)
