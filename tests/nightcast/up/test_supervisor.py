"""`nightcast up`, as a user runs it."""

import re
import signal
import socket
from contextlib import contextmanager

import httpx
import pandas as pd
import pytest

from storage.home import job_folder
from storage.ledger import Ledger
from storage.state import locked
from tests.support.commands import background, eventually, family, living, nightcast
from tests.support.receiver import SECRET
from tests.support.services import Site, closes

pytestmark = pytest.mark.slow

EVERY_MINUTE = 'schedule = { cron = "* * * * *", timezone = "Asia/Kolkata" }\n'


@contextmanager
def up(site, **settings):
    """Yields the process, and a client for each address that it printed."""
    ports = ["--port", 0, "--prefect-port", 0, "--mlflow-port", 0]
    with background(site.root, "nightcast", "up", *ports, **settings) as process:
        eventually(lambda: "Ctrl+C" in process.output(), process)
        addresses = re.findall(r"^(\w+) +(http://127\.0\.0\.1:\d+)$", process.output(), re.MULTILINE)
        web = {name: httpx.Client(base_url=url, timeout=60, trust_env=False) for name, url in addresses}
        assert web["Prefect"].post("/api/deployments/filter").status_code == 401
        if (login := site.home / "prefect" / "login").exists():
            password = login.read_text().strip().partition(":")[2]
            assert login.stat().st_mode & 0o077 == 0 and password not in process.output()
            web["Prefect"].auth = ("nightcast", password)
        yield process, web


def deployments(web):
    return {found["name"]: found for found in web["Prefect"].post("/api/deployments/filter").json()}


def start_run(web, job):
    return (
        web["Prefect"].post(f"/api/deployments/{deployments(web)[job]['id']}/create_flow_run", json={}).json()
    )


def test_a_schedule_runs_alerts_follows_the_job_file_and_stops(tmp_path, receiver):
    site = Site.create(tmp_path)
    unscheduled = site.config.read_text()
    site.config.write_text(unscheduled + EVERY_MINUTE)
    (tmp_path / "flows.py").write_text("raise SystemExit(9)")
    with up(site, NIGHTCAST_WEBHOOK_URL=receiver.url) as (process, web):
        assert "already running" in nightcast(tmp_path, "up").stderr
        eventually(
            lambda: receiver.having("shares: NeedsAttention", "Stale data", "/runs/flow-run/"), process
        )
        eventually(lambda: "shares: NeedsAttention" in process.output(), process)
        assert len(site.ledger.latest()) == 6 and "shares" in web["Nightcast"].get("/").text
        report = {"run_id": site.state.tracking.run_id, "path": "report.html"}
        assert "<html" in web["MLflow"].get("/get-artifact", params=report).text
        assert "<html" in web["Prefect"].get("/").text
        for client in web.values():
            assert (
                client.post("/api/flows/filter", headers={"Origin": "https://other.example"}).status_code
                == 403
            )

        site.config.write_text("not toml")
        eventually(lambda: "schedules stay as they were" in process.output(), process)
        site.config.write_text(unscheduled.replace("shares", "renamed"))
        eventually(lambda: list(deployments(web)) == ["renamed"], process)

        started = family(process)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0 and not living(started)
    assert "Traceback" not in process.output() and not (tmp_path / "user").exists()
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]


def test_a_per_series_job_is_one_deployment_and_one_alert_with_logins_on(tmp_path, receiver):
    frame = closes(3).set_axis(pd.bdate_range(end=pd.Timestamp.now().normalize(), periods=460, name="date"))
    frame.iloc[:-3, 2] = None
    site = Site.create(tmp_path, frame)
    site.config.write_text(site.config.read_text() + "per_series = true\n")
    logins = {"PREFECT_API_AUTH_STRING": "me:hunter2", "NIGHTCAST_TOKEN": "hunter2" * 3}
    with up(site, NIGHTCAST_WEBHOOK_URL=receiver.url, **logins) as (process, web):
        assert {client.post("/api/flows/filter").status_code for client in web.values()} == {401}
        web["Prefect"].auth = ("me", "hunter2")
        start_run(web, "shares")
        eventually(lambda: receiver.texts and "shares: Partial" in process.output(), process)
    assert len(receiver.texts) == 1 and receiver.having("shares: Partial", "shares.S02: Failed")
    assert [len(Ledger(job_folder(site.home, f"shares.S0{n}")).latest()) for n in (0, 1)] == [2, 2]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_stop_in_mid_run_and_the_job_runs_again(tmp_path, stop):
    site = Site.create(tmp_path)

    def state(run):
        return web["Prefect"].get(f"/api/flow_runs/{run['id']}").json()["state_name"]

    with locked(site.folder), up(site) as (process, web):
        run = start_run(web, "shares")
        eventually(lambda: state(run) == "Running", process)
        started = family(process)
        process.send_signal(stop)
        eventually(lambda: not living(started), seconds=60)
    with up(site) as (process, web):
        assert state(run) == "Crashed"
        start_run(web, "shares")
        eventually(lambda: site.state.champion, process)


def test_one_dead_process_stops_the_rest(tmp_path):
    with up(Site.create(tmp_path)) as (process, _):
        started = family(process)
        next(child for child in started if "mlflow" in child.cmdline()).kill()
        assert process.wait(120) == 1 and not living(started)
    assert "The mlflow process stopped" in process.output()


def test_a_busy_port_is_named_with_its_option(tmp_path):
    Site.create(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        result = nightcast(tmp_path, "up", "--port", "0", "--prefect-port", "0", "--mlflow-port", port)
    assert result.returncode == 1
    assert f"Port {port} is in use. Choose another with --mlflow-port." in result.stderr
