"""A real Dask scheduler and two worker processes, each in an empty folder of its own."""

import operator
from contextlib import ExitStack
from functools import partial

import pandas as pd
import pytest
from distributed import Client

from flows import cluster
from nncore.errors import DataError
from nncore.table import QUANTILE_COLUMNS
from storage.home import job_folder
from storage.ledger import Ledger
from storage.state import read_state
from tests.support.commands import background, eventually, nightcast
from tests.support.services import Site, closes, day, free_port

pytestmark = pytest.mark.slow

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, root, running, workers):
        port = free_port()
        self.root, self.address = root, f"tcp://127.0.0.1:{port}"
        self.scheduler = running.enter_context(
            background(root, "dask", "scheduler", "--port", port, *LOOPBACK)
        )
        worker = ("dask", "worker", self.address, "--no-nanny", "--nthreads", 1, *LOOPBACK)
        # A worker that must compile the kernel stays busy for long enough to be caught at it.
        self.workers = {
            name: running.enter_context(
                background(root / name, *worker, "--name", name, NUMBA_CACHE_DIR=str(root / name / "kernels"))
            )
            for name in workers
        }
        self.client = running.enter_context(Client(self.address, timeout=120, set_as_default=False))
        eventually(lambda: len(self.client.nthreads()) == len(workers), *self.workers.values())

    def busy(self):
        """The names of the workers that are training."""
        known, work = self.client.scheduler_info()["workers"], self.client.processing()
        return [known[worker]["name"] for worker, keys in work.items() if any("call" in key for key in keys)]

    def run(self, folder, *arguments, kill):
        with background(folder, "nightcast", *arguments, NIGHTCAST_CLUSTER=self.address) as command:
            eventually(lambda: len(self.busy()) == 2, command)
            if kill:
                self.workers["one"].kill()
            assert command.wait(300) == 0, command.output()
        assert not list(self.root.rglob(".nightcast")) and not list(self.root.rglob(".prefect"))
        assert "Traceback" not in command.output()


@pytest.fixture
def start(tmp_path):
    with ExitStack() as running:
        yield lambda workers=("one", "two"): Cluster(tmp_path / "cluster", running, workers)


def a_job_a_series(root):
    site = Site.create(root, closes(3))
    site.config.write_text(site.config.read_text() + "per_series = true\n")
    return site


def forecasts(site):
    return pd.concat(Ledger(job_folder(site.home, f"shares.S0{number}")).read() for number in range(3))


RUN = ("run", "--as-of", str(day(0)))
BACKTEST = ("backtest", "closes.csv", "--train-until", str(day(0)), "--refit-every", "20", "--out", "out.csv")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    site = a_job_a_series(tmp_path_factory.mktemp("local"))
    assert nightcast(site.root, *RUN).returncode == nightcast(site.root, *BACKTEST).returncode == 0
    return site


@pytest.mark.parametrize("kill", [False, True], ids=["whole", "a worker killed"])
def test_jobs_spread_over_the_workers_and_forecast_as_at_home(local, start, tmp_path, kill):
    site = a_job_a_series(tmp_path / "site")
    start().run(site.root, *RUN, kill=kill)
    columns = ["series", "date", *QUANTILE_COLUMNS]
    pd.testing.assert_frame_equal(forecasts(site)[columns], forecasts(local)[columns], check_exact=True)


@pytest.mark.parametrize("kill", [False, True], ids=["whole", "a worker killed"])
def test_backtest_folds_spread_over_the_workers_and_forecast_as_at_home(local, start, tmp_path, kill):
    site = a_job_a_series(tmp_path / "site")
    start().run(site.root, *BACKTEST, kill=kill)
    assert (site.root / "out.csv").read_text() == (local.root / "out.csv").read_text()
    assert not (site.root / "user").exists()


def test_a_deployed_group_keeps_its_jobs_as_subflows(local, start, tmp_path, prefect_server, monkeypatch):
    from prefect import get_client

    from flows.group import nightly_group

    site = a_job_a_series(tmp_path / "site")
    monkeypatch.setenv(cluster.CLUSTER_VARIABLE, start().address)
    assert nightly_group(str(site.config), "shares", day(0), return_state=True).name == "Completed"
    assert forecasts(site)["q50"].tolist() == forecasts(local)["q50"].tolist()
    with get_client(sync_client=True) as client:
        run = read_state(job_folder(site.home, "shares.S00")).last_run
        assert client.read_flow_run(run.flow_run_id).parent_task_run_id


def test_a_workers_error_comes_home_as_it_is(start, monkeypatch):
    def refuse(reason):
        raise DataError(reason)

    monkeypatch.setenv(cluster.CLUSTER_VARIABLE, start(["one"]).address)
    assert cluster.map_on_cluster(partial(operator.add, (0,)), [(len, "ab"), ()]) == [(0, len, "ab"), (0,)]
    with pytest.raises(DataError, match="too short"):
        cluster.map_on_cluster(refuse, ["too short"])


def test_a_cluster_without_workers_is_named(start, monkeypatch):
    monkeypatch.setenv(cluster.CLUSTER_VARIABLE, start([]).address)
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 1)
    with pytest.raises(cluster.ClusterError, match="has no workers"):
        cluster.map_on_cluster(abs, [1])


def test_a_lost_or_absent_scheduler_fails_the_night_with_a_reason(start, tmp_path):
    site, dask = Site.create(tmp_path / "site"), start(["one"])
    with background(site.root, "nightcast", *RUN, NIGHTCAST_CLUSTER=dask.address) as command:
        eventually(dask.busy, command)
        dask.client.close()
        dask.scheduler.kill()
        assert command.wait(300) == 1
    assert "lost its scheduler" in command.output() and "Traceback" not in command.output()
    assert "cannot be reached" in nightcast(site.root, *RUN, NIGHTCAST_CLUSTER=dask.address).stderr
    assert site.state.last_run.state == "failed"
