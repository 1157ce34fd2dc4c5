"""Open the port and run the application on it."""

import errno
import os
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from nightcast.commands.usual_config import usual_config
from nightcast.web.app import create_app
from nightcast.web.guard import TOKEN_VARIABLE, check_address
from nncore.errors import NightcastError


def run_server(config: Path | None, host: str, port: int) -> None:
    token = os.environ.get(TOKEN_VARIABLE) or None
    check_address(host, token)
    if config is not None and not config.is_file():
        raise NightcastError(f"There is no job file at {config}. `nightcast init` writes one.")
    with _listen(host, port) as listener:
        app = create_app(config or usual_config(), token)
        name = f"[{host}]" if ":" in host else host
        print(f"Nightcast is at http://{name}:{listener.getsockname()[1]} (Ctrl+C stops it)", flush=True)
        settings = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=5
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise NightcastError(f"Port {port} is in use. Choose another with --port.") from None
        raise NightcastError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this; without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
