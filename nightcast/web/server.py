"""Open the port and run the application on it."""

from contextlib import suppress
from pathlib import Path

import uvicorn

from nightcast.commands.usual_config import usual_config
from nightcast.listening import listen
from nightcast.web.app import create_app
from nightcast.web.guard import check_address, configured_token
from nncore.errors import NightcastError


def run_server(config: Path | None, host: str, port: int) -> None:
    token = configured_token()
    check_address(host, token)
    if config is not None and not config.is_file():
        raise NightcastError(f"There is no job file at {config}. `nightcast init` writes one.")
    with listen(port, "--port", host) as listener:
        app = create_app(config or usual_config(), token)
        name = f"[{host}]" if ":" in host else host
        print(f"Nightcast is at http://{name}:{listener.getsockname()[1]} (Ctrl+C stops it)", flush=True)
        settings = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=5
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])
