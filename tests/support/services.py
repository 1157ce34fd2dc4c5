"""Jobs, and the real Prefect and MLflow that their nights run against."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

from flows.environment import NO_TELEMETRY
from storage.home import job_folder, state_home
from storage.jobs import find_job
from storage.ledger import Ledger
from storage.state import read_state
from storage.tracking.address import configure_mlflow

_SCRATCH = tempfile.TemporaryDirectory(prefix="nightcast-tests-")
# Both libraries read these when they are first imported.
os.environ.update(NO_TELEMETRY, PREFECT_HOME=_SCRATCH.name, MPLCONFIGDIR=_SCRATCH.name)
configure_mlflow()

DAYS = pd.bdate_range("2021-01-04", periods=460)
BIN = Path(sys.executable).parent


def day(number):
    """Day 0 is the usual first night; 59 more follow."""
    return DAYS[400 + number].date()


def closes(count=3, seed=0):
    """Prices whose spread comes in spells, so that a net has something to find."""
    rng = np.random.default_rng(seed)
    spread = 0.01 * np.exp(np.sin(np.arange(len(DAYS)) / 15))[:, None]
    prices = 100 * np.exp(np.cumsum(spread * rng.standard_normal((len(DAYS), count)), axis=0))
    names = [f"S{index:02d}" for index in range(count)]
    return pd.DataFrame(prices.round(4), pd.Index(DAYS, name="date"), names)


class Site:
    """A folder with a job file, its data and its state, as a user has it."""

    name = "shares"

    def __init__(self, root):
        self.root, self.config = root, root / "nightcast.toml"
        self.home = state_home(self.config)
        self.folder = job_folder(self.home, self.name)

    @classmethod
    def create(cls, root, frame=None, **settings):
        root.mkdir(exist_ok=True)
        site = cls(root)
        site.write_data(closes() if frame is None else frame)
        site.configure(**settings)
        site.home.mkdir()
        shutil.copyfile(_empty_mlflow_database(), site.home / "mlflow.db")
        return site

    def copy(self, root):
        return Site(shutil.copytree(self.root, root))

    def write_data(self, frame):
        frame.to_csv(self.root / "closes.csv")

    def configure(self, **settings):
        lines = [f"[jobs.{self.name}]", 'source = { type = "file", path = "closes.csv" }']
        lines += [f"{key} = {value!r}" for key, value in ({"kind": "price", "horizon": 2} | settings).items()]
        self.config.write_text("\n".join(lines) + "\n")

    def run(self, number=None, resynthesize=False):
        """The flow's final state, on the night after day `number` or, without one, tonight."""
        from flows.nightly import nightly

        as_of = None if number is None else day(number)
        return nightly(str(self.config), self.name, as_of, resynthesize, return_state=True)

    @property
    def job(self):
        return find_job(self.config, self.name)

    @property
    def state(self):
        return read_state(self.folder)

    @property
    def ledger(self):
        return Ledger(self.folder)

    @property
    def uri(self):
        return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{self.home / 'mlflow.db'}"

    @property
    def mlflow(self):
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    def runs(self):
        """Oldest first."""
        experiment = self.mlflow.get_experiment_by_name(self.name)
        return self.mlflow.search_runs([experiment.experiment_id], order_by=["start_time ASC"])

    def versions(self):
        return sorted(
            int(found.version) for found in self.mlflow.search_model_versions(f"name='{self.name}'")
        )

    def alias(self):
        return int(self.mlflow.get_model_version_by_alias(self.name, "champion").version)

    def load_champion(self):
        import mlflow

        uri, environment, path = self.uri, dict(os.environ), list(sys.path)
        mlflow.set_tracking_uri(uri)
        try:
            return mlflow.pyfunc.load_model(f"models:/{self.name}@champion")
        finally:
            mlflow.set_tracking_uri(None)
            os.environ.update(environment)
            sys.path[:] = path


@cache
def _empty_mlflow_database():
    """Creating the schema takes seconds, so tests start from a copy."""
    from mlflow import MlflowClient

    path = Path(_SCRATCH.name) / "mlflow.db"
    MlflowClient(f"sqlite:///{path}")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, health, **options):
    """Run a server until the block ends, once `health` answers."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            deadline = time.monotonic() + 180
            while not answers(health):
                assert process.poll() is None and time.monotonic() < deadline, f"{command} did not start"
                time.sleep(0.2)
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 9)


def answers(address):
    try:
        return httpx.get(address, trust_env=False).is_success
    except httpx.HTTPError:
        return False


@contextmanager
def mlflow_server(folder, port, store=None):
    """A real MLflow server that keeps its artifacts in `folder`. Yields its address."""
    folder.mkdir(exist_ok=True)
    if store is None and not (folder / "mlflow.db").exists():
        shutil.copyfile(_empty_mlflow_database(), folder / "mlflow.db")
    command = [BIN / "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", store or f"sqlite:///{folder / 'mlflow.db'}"]
    command += ["--artifacts-destination", folder / "artifacts"]
    address = f"http://127.0.0.1:{port}"
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(command, f"{address}/health", cwd=folder, env=environment):
        yield address


def long_table(wide):
    return wide.reset_index().melt("date", var_name="series")
