"""The Prefect server of an embedded run.

Prefect's own starts only after seconds of imports, and outlives a killed run. This one starts at once,
asks for a password, and ends when the run that started it does.
"""

import atexit
import os
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from nncore.errors import NightcastError
from storage.new_database import creating


class TemporaryServer:
    """Create it after `configure_services` and before importing Prefect; `wait` before the first flow."""

    def __init__(self) -> None:
        self._log = Path(os.environ["PREFECT_HOME"]) / "server.log"
        login = f"nightcast:{secrets.token_hex(16)}"
        settings = {
            "PREFECT_SERVER_API_AUTH_STRING": login,
            "PREFECT_SERVER_UI_ENABLED": "false",
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT__SERVER_EPHEMERAL": "1",  # no scheduler or other background services
        }
        with self._log.open("wb") as log:
            # -P keeps a user's own tasks.py or flows.py off the path.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | settings,
                text=True,
                start_new_session=True,  # after Ctrl-C it must still record the run's last state
            )
        # Registered before Prefect's handlers, so it runs after they have sent the last logs and events.
        atexit.register(self._process.communicate)
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{self._next_line()}/api"
        os.environ["PREFECT_API_AUTH_STRING"] = login

    def wait(self) -> None:
        """Return once the server is up and rid of old history."""
        from flows.history import forget_old_runs

        self._next_line()
        forget_old_runs()

    def _next_line(self) -> str:
        assert self._process.stdout is not None
        if line := self._process.stdout.readline().strip():
            return str(line)
        raise NightcastError(
            f"The temporary Prefect server did not start; {self._log} says why. If its database is damaged, "
            f"delete {self._log.parent}: it holds only the history of flow runs."
        )


def _serve() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)

    import gc

    gc.disable()  # importing Prefect makes millions of objects that all stay
    import uvicorn
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                starting.close()
                gc.freeze()
                gc.enable()
                print("ready", flush=True)

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    server = Server(
        uvicorn.Config(create_app(), log_level="error", lifespan="on", timeout_graceful_shutdown=2)
    )
    threading.Thread(target=stop_with_parent, daemon=True).start()
    starting = ExitStack()
    starting.enter_context(creating(Path(os.environ["PREFECT_HOME"]) / "prefect.db"))
    server.run([listener])
    os._exit(0)  # spares the run the second that unloading Prefect takes


if __name__ == "__main__":
    _serve()
