"""The systemd units' own commands and settings, on PostgreSQL, with every login on."""

import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pytest

from storage.state import locked
from tests.support.commands import background, eventually, family, kill, nightcast
from tests.support.postgres import postgres  # noqa: F401
from tests.support.receiver import SECRET
from tests.support.services import Site, answers, free_port

pytestmark = pytest.mark.slow

DEPLOYMENTS = Path(__file__).parents[2] / "deployments"
PASSWORD = "hunter2-hunter2-hunter2"


class Host:
    """Runs units with their ports and folders moved."""

    def __init__(self, root, database):
        self.root = root
        self.moved = {"4200": str(free_port()), "5000": str(free_port()), "/opt/nightcast/bin/": ""}
        self.moved |= {"/var/lib": str(root)}
        self.secrets = {
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": database.url(
                database.create_database(), "postgresql+asyncpg"
            ),
            "MLFLOW_BACKEND_STORE_URI": database.url(database.create_database(), "postgresql+psycopg2"),
            **dict.fromkeys(
                ("PREFECT_SERVER_API_AUTH_STRING", "PREFECT_API_AUTH_STRING"), f"admin:{PASSWORD}"
            ),
            **dict.fromkeys(("MLFLOW_AUTH_ADMIN_PASSWORD", "MLFLOW_TRACKING_PASSWORD"), PASSWORD),
            "MLFLOW_FLASK_SERVER_SECRET_KEY": PASSWORD,
        }
        self.prefect, self.mlflow = (
            httpx.Client(
                base_url=f"http://127.0.0.1:{self.moved[port]}/api",
                auth=("admin", PASSWORD),
                timeout=60,
                trust_env=False,
            )
            for port in ("4200", "5000")
        )

    def read(self, name):
        text = (DEPLOYMENTS / name).read_text()
        return re.sub("|".join(self.moved), lambda found: self.moved[found[0]], text)

    def settings(self, unit):
        shared = re.findall(r"^(\w+)=(.*)$", self.read("settings.env"), re.MULTILINE)
        own = re.findall(
            r"^Environment=(?!NUMBA)(\w+)=(.*)$", self.read(f"systemd/nightcast-{unit}.service"), re.MULTILINE
        )
        return dict(shared + own) | self.secrets

    def start(self, unit, folder=None):
        (command,) = re.findall(
            r"^ExecStart=(.*)$", self.read(f"systemd/nightcast-{unit}.service"), re.MULTILINE
        )
        return background(
            folder or self.root / f"nightcast-{unit}", *shlex.split(command), **self.settings(unit)
        )

    def deploy(self, site, *options, **settings):
        return nightcast(site.root, "deploy", *options, **self.settings("worker"), **settings)

    def find(self, kind, **body):
        return self.prefect.post(f"/{kind}/filter", json=body).raise_for_status().json()

    def start_run(self, **body):
        (deployment,) = self.find("deployments")
        return self.prefect.post(f"/deployments/{deployment['id']}/create_flow_run", json=body).json()["id"]

    def state(self, run):
        return self.prefect.get(f"/flow_runs/{run}").json()["state_name"]

    def shorten(self, name, seconds):
        (found,) = (each for each in self.find("automations") if name in each["name"])
        changed = {key: found[key] for key in ("name", "trigger", "actions")}
        changed["trigger"]["within"] = seconds
        self.prefect.put(f"/automations/{found['id']}", json=changed).raise_for_status()


@pytest.fixture(scope="module")
def servers(postgres, tmp_path_factory):  # noqa: F811
    host = Host(tmp_path_factory.mktemp("host"), postgres)
    with host.start("prefect") as prefect, host.start("mlflow") as mlflow:
        eventually(lambda: answers(host.prefect.base_url.join("health")), prefect)
        eventually(lambda: answers(host.mlflow.base_url.join("/health")), mlflow)
        yield host


@pytest.fixture
def host(servers):
    yield servers
    for kind in ("deployments", "automations", "flow_runs"):
        for found in servers.find(kind):
            servers.prefect.delete(f"/{kind}/{found['id']}")


def test_both_servers_refuse_a_caller_without_the_login(host):
    assert host.prefect.post("/deployments/filter", auth=None).status_code == 401
    assert host.mlflow.get("/2.0/mlflow/experiments/search?max_results=1", auth=None).status_code == 401


def test_a_scheduled_run_reaches_the_ledger_mlflow_and_the_webhook(host, tmp_path, receiver):
    site = Site.create(tmp_path)
    due = (datetime.now(UTC) + timedelta(seconds=100)).replace(second=0, microsecond=0)
    local = due.astimezone(ZoneInfo("Asia/Kolkata"))
    with site.config.open("a") as config:
        config.write(
            f'schedule = {{ cron = "{local.minute} {local.hour} * * *", timezone = "Asia/Kolkata" }}\n'
        )
    deployed = host.deploy(site, NIGHTCAST_WEBHOOK_URL=receiver.url)
    assert f"{local:%H:%M} Asia/Kolkata" in deployed.stdout, deployed.stderr
    with host.start("worker", site.root) as worker:
        eventually(lambda: receiver.having("shares: NeedsAttention", "Stale data"), worker)
        worker.terminate()
        assert worker.wait(60) == 0

    run = host.prefect.get(f"/flow_runs/{site.state.last_run.flow_run_id}").json()
    assert run["auto_scheduled"] and datetime.fromisoformat(run["expected_start_time"]) == due
    assert len(site.ledger.latest()) == 6 and len(receiver.texts) == 1
    champion = host.mlflow.get("/2.0/mlflow/registered-models/alias?name=shares&alias=champion").json()
    assert champion["model_version"]["run_id"] == site.state.tracking.run_id
    assert list(host.root.glob("nightcast-mlflow/artifacts/**/report.html"))
    logs = [path.read_text() for path in host.root.glob("*/*.out")]
    shown = [
        deployed.stdout,
        worker.output(),
        *logs,
        *(host.find(kind) for kind in ("logs", "automations", "artifacts", "flow_runs")),
    ]
    assert SECRET not in str(shown) and PASSWORD not in str(shown)


def test_a_run_that_no_worker_takes_alerts(host, tmp_path, receiver):
    host.deploy(Site.create(tmp_path), NIGHTCAST_WEBHOOK_URL=receiver.url)
    host.shorten("never ran", 10)
    host.start_run()
    assert eventually(lambda: receiver.having("shares: The run due at 20", "has not started"))


def test_a_second_run_waits_and_a_killed_one_alerts_once(host, tmp_path, receiver):
    site = Site.create(tmp_path)
    host.deploy(site, NIGHTCAST_WEBHOOK_URL=receiver.url)
    with host.start("worker", site.root) as worker:
        with locked(site.folder):
            first = host.start_run()
            eventually(lambda: host.state(first) == "Running", worker)
            second = host.start_run()
            eventually(lambda: host.state(second) == "AwaitingConcurrencySlot", worker)
            kill(family(worker)[1:])
            eventually(lambda: receiver.having("shares: Crashed", first), worker)
        eventually(lambda: receiver.having("shares: NeedsAttention", second), worker)
    assert len(receiver.texts) == 2


def test_a_run_whose_host_dies_is_marked_crashed_and_alerts(host, tmp_path, receiver):
    site = Site.create(tmp_path)
    host.deploy(site, NIGHTCAST_WEBHOOK_URL=receiver.url)
    host.shorten("was lost", 15)
    with locked(site.folder), host.start("worker", site.root) as worker:
        run = host.start_run()
        beat = {
            "filter": {
                "event": {"name": ["prefect.flow-run.heartbeat"]},
                "resource": {"id": [f"prefect.flow-run.{run}"]},
            }
        }
        eventually(lambda: host.find("events", **beat)["events"], worker)
    eventually(lambda: receiver.having("shares: Crashed", "stopped answering"))
    assert host.state(run) == "Crashed"


def test_deploying_again_follows_the_file_and_spares_other_files(host, tmp_path, receiver):
    ours, theirs = Site.create(tmp_path / "ours"), Site.create(tmp_path / "theirs")
    job = ours.config.read_text()
    ours.config.write_text(job + 'schedule = { cron = "0 5 * * *" }\n' + job.replace("shares", "old"))
    host.deploy(ours, NIGHTCAST_WEBHOOK_URL=receiver.url)
    automations = host.find("automations")
    (shares,) = (found for found in host.find("deployments") if found["name"] == "shares")
    host.prefect.post(f"/deployments/{shares['id']}/pause_deployment")
    assert "shares: paused" in host.deploy(ours).stdout
    assert "--replace" in host.deploy(theirs).stderr
    theirs.config.write_text(job.replace("shares", "other"))
    assert "Alerts are on" in host.deploy(theirs).stdout

    ours.config.write_text(job)
    assert "old: removed" in host.deploy(ours, NIGHTCAST_WEBHOOK_URL=receiver.url).stdout
    assert {found["name"]: found["schedules"] for found in host.find("deployments")} == {
        "other": [],
        "shares": [],
    }
    assert host.find("automations") == automations

    assert "Alerts are off" in host.deploy(ours, "--replace", NIGHTCAST_WEBHOOK_URL="").stdout
    assert [found["name"] for found in host.find("deployments")] == ["shares"]
    assert not host.find("block_documents")


def test_prefect_yaml_gives_a_deployment_that_runs(host, tmp_path):
    site = Site.create(tmp_path / "site")
    site.config.write_text(site.config.read_text().replace("shares", "sales"))
    declared = (DEPLOYMENTS / "prefect.yaml").read_text().replace("/srv/nightcast", str(site.root))
    (tmp_path / "prefect.yaml").write_text(declared)
    with host.start("worker", site.root) as worker:
        eventually(lambda: host.prefect.get("/work_pools/nightcast").is_success, worker)
        with background(
            tmp_path, "prefect", "--no-prompt", "deploy", "--all", **host.settings("worker")
        ) as cli:
            assert cli.wait(120) == 0, cli.output()
        run = host.start_run()
        assert eventually(lambda: host.state(run) == "NeedsAttention", worker)
