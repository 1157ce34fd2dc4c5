"""Start the servers, keep the schedules in step with the job file, and stop everything together."""

import os
import signal
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout
from httpx import HTTPError

from flows.environment import configure_services
from nightcast.commands.deploy import DEFAULT_POOL
from nightcast.deploying import deploy_file
from nightcast.listening import listen
from nightcast.terminal import progress, say
from nightcast.up.child import Child, address
from nightcast.up.login import require_login
from nightcast.web.guard import check_address, configured_token
from nncore.errors import NightcastError, SettingsError
from storage.credentials import redact
from storage.home import state_home
from storage.jobs.loading import read_job_file
from storage.tracking.address import ui_address

LOOK_EVERY_SECONDS = 3
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_everything(config: Path, page_port: int, prefect_port: int, mlflow_port: int) -> None:
    if os.environ.get("PREFECT_API_URL"):
        raise SettingsError(
            "PREFECT_API_URL is set, but `up` starts a Prefect server of its own. Unset it, or use "
            "`nightcast deploy` and `nightcast worker` with that server."
        )
    check_address("127.0.0.1", configured_token())
    written, jobs, home = (
        config.exists() and config.read_bytes(),
        read_job_file(config).jobs,
        state_home(config),
    )
    with suppress(KeyboardInterrupt), _only_one(home), ExitStack() as running:
        listeners = {
            "page": running.enter_context(listen(page_port, "--port")),
            "prefect": running.enter_context(listen(prefect_port, "--prefect-port")),
        }
        if not ui_address():
            listeners["mlflow"] = running.enter_context(listen(mlflow_port, "--mlflow-port"))
        addresses = _configure(home, listeners)
        if login := require_login(Path(os.environ["PREFECT_HOME"])):
            addresses["Login"] = f"Prefect asks for the line in {login}"
        _stop_on_signals()

        def start(name: str) -> Child:
            child = Child(name, config, listeners.get(name))
            running.callback(child.stop)
            return child

        with progress() as show:
            show("Starting Prefect, MLflow and the web page")
            servers = [start(name) for name in listeners]
            for server in servers:
                server.wait_until_ready()
        from flows import runs

        deploy_file(config, jobs, DEFAULT_POOL, replace=True)
        runs.crash_unfinished()
        children = [*servers, start("worker")]
        say("\n".join(["", *(f"{name:<10}{url}" for name, url in addresses.items()), "Ctrl+C stops them."]))
        _watch(config, written, children)
    say("Stopped.")


@contextmanager
def _only_one(home: Path) -> Iterator[None]:
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / "up.lock").acquire(timeout=0)
    except Timeout:
        raise NightcastError(f"`nightcast up` is already running on {home}.") from None
    with held:
        yield


def _configure(home: Path, listeners: Mapping[str, socket.socket]) -> dict[str, str]:
    """Set the environment that every process inherits, and return the addresses to show."""
    prefect, mlflow = address(listeners["prefect"]), ui_address() or address(listeners["mlflow"])
    os.environ.update(PREFECT_API_URL=f"{prefect}/api", PREFECT_UI_URL=prefect, NIGHTCAST_MLFLOW_UI=mlflow)
    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
    configure_services(home)
    Path(os.environ["PREFECT_HOME"]).chmod(0o700)  # its database holds the webhook's URL
    return {"Nightcast": address(listeners["page"]), "Prefect": prefect, "MLflow": mlflow}


def _stop_on_signals() -> None:
    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # stopping takes a bounded time, and must finish
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)


def _watch(config: Path, written: object, children: list[Child]) -> None:
    since = datetime.now(UTC)
    while True:
        time.sleep(LOOK_EVERY_SECONDS)
        for child in children:
            child.check()
        since = _say_ended_runs(since)
        if written != (written := config.exists() and config.read_bytes()):
            try:
                deploy_file(config, read_job_file(config).jobs, DEFAULT_POOL, replace=True)
            except NightcastError as error:
                say(f"{error}\nThe schedules stay as they were; runs fail until this is mended.", "yellow")


def _say_ended_runs(since: datetime) -> datetime:
    from flows.runs import ended_after

    with suppress(HTTPError):  # the next look makes up for it
        for ended, line in ended_after(since):
            say(redact(f"{ended.astimezone():%Y-%m-%d %H:%M} {line}"))
            since = ended
    return since
