"""One process of `nightcast up`. It ends, with all that it started, when its standard input closes.

So nothing outlives `up`, even if that is killed.
"""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from nightcast.commands.deploy import DEFAULT_POOL
from nightcast.commands.worker import DEFAULT_LIMIT
from nightcast.up.guard import ServiceGuard
from nightcast.web.guard import configured_token
from storage.home import state_home
from storage.new_database import creating

GRACE_SECONDS = 20


def _prefect(config: Path, starting: ExitStack) -> ASGIApp:
    folder = Path(os.environ["PREFECT_HOME"])
    os.environ.update(
        PREFECT_SERVER_API_AUTH_STRING=os.environ["PREFECT_API_AUTH_STRING"],
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(folder / "ui"),  # or it is copied into the installed package
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
        # A lease kept in memory is lost on a restart, and the job's one slot with it.
        PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE="prefect.server.concurrency.lease_storage.filesystem",
        PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED="events,flow_runs",
    )
    from prefect.server.api.server import create_app

    starting.enter_context(creating(folder / "prefect.db"))
    return ServiceGuard(create_app(), token=None)


def _mlflow(config: Path, starting: ExitStack) -> ASGIApp:
    os.environ.update(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false", MLFLOW_MODEL_CATALOG_URI="")
    from mlflow.server.constants import ARTIFACT_ROOT_ENV_VAR, BACKEND_STORE_URI_ENV_VAR
    from mlflow.server.fastapi_app import create_fastapi_app

    from storage.tracking.address import artifact_root, tracking_uri
    from storage.tracking.registry import connect

    home = state_home(config)
    connect(home)
    os.environ[BACKEND_STORE_URI_ENV_VAR] = tracking_uri(home)
    os.environ[ARTIFACT_ROOT_ENV_VAR] = artifact_root(home).as_uri()
    return ServiceGuard(create_fastapi_app(), configured_token())


def _page(config: Path, starting: ExitStack) -> ASGIApp:
    from nightcast.web.app import create_app

    return create_app(config, configured_token())


def _serve(name: str, config: Path, listener: socket.socket) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                starting.close()

    starting = ExitStack()
    app = {"prefect": _prefect, "mlflow": _mlflow, "page": _page}[name](config, starting)
    settings = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=3)
    Server(settings).run([listener])


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


def _main(name: str, config: str, listener: str = "") -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    if listener:
        _serve(name, Path(config), socket.socket(fileno=int(listener)))
    else:
        from flows.worker import work

        work(DEFAULT_POOL, DEFAULT_LIMIT)


if __name__ == "__main__":
    _main(*sys.argv[1:])
