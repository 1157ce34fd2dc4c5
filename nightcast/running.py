"""Running the nightly flow from the terminal."""

import gc
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flows.cluster import map_jobs
from flows.environment import configure_services
from flows.temporary_server import TemporaryServer
from nightcast.alerting import alerting
from nightcast.terminal import printable, progress, say, show_forecast, show_problems
from nncore.errors import NightcastError
from storage.credentials import redact
from storage.home import job_folder, state_home
from storage.jobs import load_jobs, select_jobs
from storage.tracking.address import is_embedded, nights_link, ui_address, ui_command
from tasks.watcher import watching

if TYPE_CHECKING:
    from prefect import State

    from tasks.night.session import Outcome

FAILED, PARTIAL = 1, 3


def run_jobs(config: Path, job: str | None, as_of: date | None, resynthesize: bool) -> int:
    """Run each job whatever became of the one before, and return the exit status."""
    home = state_home(config)
    with alerting(config) as troubles_found:
        names = [found.name for found in select_jobs(load_jobs(config), job)]
        start_services(home)
        from flows.group import troubles

        ends, statuses, experiment_id = {}, set(), None
        for name, end, outcome in _run_each(config, names, as_of, resynthesize):
            statuses.add(_report(name, end, outcome, home))
            ends[name] = end
            if outcome and not experiment_id:
                experiment_id = outcome.state.tracking.experiment_id
        troubles_found += troubles(ends)
    if experiment_id:
        say_how_to_open_mlflow(home, nights_link(experiment_id))
    return FAILED if FAILED in statuses else max(statuses)


def say_how_to_open_mlflow(home: Path, link: str) -> None:
    if not ui_address():
        program = "mlflow" if shutil.which("mlflow") else str(Path(sys.executable).with_name("mlflow"))
        say(f"\nTo see the runs in MLflow, start `nightcast up`, or:\n  {ui_command(home, program)}")
        say(f"Then open {link}")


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
        require_prefect()


def _warm_up(home: Path) -> None:
    """Load what the night will need while the other core starts the server."""
    from storage.tracking.registry import connect

    import_module("tasks.night.documents")
    if is_embedded():
        with suppress(Exception):  # the night itself reports a store that does not open
            connect(home)


def require_prefect() -> None:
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


def _run_each(
    config: Path, names: list[str], as_of: date | None, resynthesize: bool
) -> Iterator[tuple[str, "State[Any]", "Outcome | None"]]:
    from flows.nightly import nightly

    def run(name: str) -> tuple[str, "State[Any]", "Outcome | None"]:
        with watching(lambda step: show(f"{name}: {step}")) as watcher:
            end = nightly(str(config.absolute()), name, as_of, resynthesize, return_state=True)
        return name, end, watcher.outcome

    results = map_jobs(run, names)
    for _ in names:
        with progress() as show:  # the spinner must be gone before a result is printed
            result = next(results)
        yield result


def _report(name: str, end: "State[Any]", outcome: "Outcome | None", home: Path) -> int:
    if outcome is None:
        print(printable(f"Error: {name} failed: {redact(end.message or '')}"), file=sys.stderr)
        return FAILED
    _show(outcome, home)
    return 0 if end.is_completed() else PARTIAL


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
