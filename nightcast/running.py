"""Running the nightly flow from the terminal."""

import gc
import os
import shutil
import sys
from contextlib import suppress
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from flows.environment import configure_services
from flows.temporary_server import TemporaryServer
from nightcast.terminal import printable, progress, say, show_forecast, show_problems
from nncore.errors import NightcastError
from storage.credentials import redact
from storage.home import job_folder, state_home
from storage.jobs import load_jobs, select_jobs
from storage.tracking.address import is_embedded, ui_address, ui_command
from tasks.watcher import watching

if TYPE_CHECKING:
    from tasks.night.session import Outcome

FAILED, PARTIAL = 1, 3


def run_jobs(config: Path, job: str | None, as_of: date | None, resynthesize: bool) -> int:
    """Run each job whatever became of the one before, and return the exit status."""
    names = [found.name for found in select_jobs(load_jobs(config), job)]
    home = state_home(config)
    start_services(home)
    statuses = {_run_job(config, name, as_of, resynthesize) for name in names}
    if statuses != {FAILED}:
        say_how_to_open_mlflow(home)
    return FAILED if FAILED in statuses else max(statuses)


def say_how_to_open_mlflow(home: Path) -> None:
    if not ui_address():
        program = "mlflow" if shutil.which("mlflow") else str(Path(sys.executable).with_name("mlflow"))
        say(f"\nTo see the runs in MLflow, open http://127.0.0.1:5000 after:\n  {ui_command(home, program)}")


def start_services(home: Path) -> None:
    """Get Prefect ready for a flow: the configured server, or else a temporary one."""
    configure_services(home)
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with progress() as show:
        show("Starting Prefect and MLflow")
        server = None if os.environ.get("PREFECT_API_URL") else TemporaryServer()
        gc.disable()  # imports make millions of objects that all stay
        import_module("flows.nightly")
        if server:
            _warm_up(home)
            server.wait()
        gc.freeze()
        gc.enable()
    if not server:
        _require_prefect()


def _warm_up(home: Path) -> None:
    """Load what the night will need while the other core starts the server."""
    from storage.tracking.registry import connect

    import_module("tasks.night.documents")
    if is_embedded():
        with suppress(Exception):  # the night itself reports a store that does not open
            connect(home)


def _require_prefect() -> None:
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flow_runs(limit=1)
    except (httpx.HTTPError, RuntimeError) as error:
        raise NightcastError(
            redact(
                f"The Prefect server at {os.environ['PREFECT_API_URL']} cannot be used: "
                f"{str(error).splitlines()[0] if str(error) else type(error).__name__}. "
                "Check PREFECT_API_URL and PREFECT_API_AUTH_STRING, or unset both to run without a server."
            )
        ) from None


def _run_job(config: Path, name: str, as_of: date | None, resynthesize: bool) -> int:
    from flows.nightly import nightly

    with progress() as show, watching(lambda step: show(f"{name}: {step}")) as watcher:
        state = nightly(str(config.resolve()), name, as_of, resynthesize, return_state=True)
    if watcher.outcome is None:
        print(printable(f"Error: {name} failed: {redact(state.message or '')}"), file=sys.stderr)
        return FAILED
    _show(watcher.outcome, state_home(config))
    return 0 if state.is_completed() else PARTIAL


def _show(outcome: "Outcome", home: Path) -> None:
    from storage.state import report_path

    run, champion = outcome.run, outcome.state.champion
    assert champion is not None
    if outcome.recorded:
        say(f"\n{outcome.job}, version {champion.number}. {run.message}", "bold")
    else:
        say(
            f"\n{outcome.job} has run past this date, so a net was trained apart and nothing was saved.",
            "bold",
        )
    show_forecast(outcome.table, outcome.model)
    show_problems(run.problems)
    for cause, finding in outcome.attention.items():
        if cause != "series":
            say(finding, "yellow")
    if outcome.recorded and (report := report_path(job_folder(home, outcome.job))).exists():
        say(f"Report: {report}")
    if ui_address() and outcome.mlflow_link:
        say(f"MLflow: {outcome.mlflow_link}")
