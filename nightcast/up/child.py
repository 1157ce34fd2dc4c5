"""`up`'s hold on one of its processes."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from nncore.errors import NightcastError
from storage.home import state_home


def address(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


class Child:
    def __init__(self, name: str, config: Path, listener: socket.socket | None = None) -> None:
        self._name, self._address = name, address(listener) if listener else ""
        self._log = state_home(config) / "logs" / f"{name}.log"
        self._log.parent.mkdir(exist_ok=True)
        if self._log.exists():
            self._log.replace(self._log.with_suffix(".previous.log"))
        descriptors = [listener.fileno()] if listener else []
        with self._log.open("wb") as log:
            # -P keeps a user's own tasks.py or flows.py off the path.
            command = [sys.executable, "-P", "-u", "-m", "nightcast.up.service", name, str(config.absolute())]
            self._process = subprocess.Popen(
                [*command, *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl+C must not stop the server before the worker
            )
        if listener:
            listener.close()

    def wait_until_ready(self) -> None:
        while True:
            self.check()
            with suppress(httpx.TransportError):
                httpx.get(self._address, timeout=2, trust_env=False)
                return

    def check(self) -> None:
        if self._process.poll() is not None:
            raise NightcastError(f"The {self._name} process stopped; {self._log} says why.")

    def stop(self) -> None:
        self._process.communicate()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)  # what it left behind
