"""SIGKILL at points spread over a run. Each run is forked from one process that has done the imports."""

import multiprocessing
import signal

import numpy as np
import pandas as pd
import pytest

from nncore.model_files import load_model
from storage.state import model_path
from storage.tracking.outbox import waiting_records
from tests.support.killing import run_night
from tests.support.services import Site

pytestmark = pytest.mark.slow


@pytest.fixture
def fork(prefect_server, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", prefect_server)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.killing"])

    def start(site, kill_at=0):
        writes = context.Value("i", 0, lock=False)
        process = context.Process(target=run_night, args=(site.root, kill_at, writes))
        process.start()
        return process, writes

    return start


def kills(site, fork, folder, points):
    """Yield an unharmed night's site, and one killed at each of so many points."""
    whole = site.copy(folder / "whole")
    process, writes = fork(whole)
    process.join()
    assert process.exitcode == 0 and writes.value >= points
    for point in np.linspace(1, writes.value, points).round().astype(int):
        killed = site.copy(folder / f"killed at {point}")
        process, _ = fork(killed, point)
        process.join()
        assert process.exitcode == -signal.SIGKILL
        yield whole, killed


def assert_the_next_run_makes_it_whole(killed, whole, nights):
    assert killed.run(1).is_completed(), killed.root.name
    pd.testing.assert_frame_equal(killed.ledger.read(), whole.ledger.read())
    assert [run.info.status for run in killed.runs()] == ["FINISHED"] * nights, killed.root.name
    assert killed.versions() == list(range(1, nights + 1))
    assert (killed.alias(), waiting_records(killed.folder)) == (nights, [])
    assert killed.load_champion().metadata.run_id == killed.runs()[-1].info.run_id
    assert killed.state.live == whole.state.live


def test_nothing_is_lost_or_doubled_after_a_kill(site, fork, tmp_path):
    for whole, killed in kills(site, fork, tmp_path, 20):
        load_model(model_path(killed.folder, killed.state.champion.number))
        assert len(killed.ledger.read()) in (6, 12)
        assert_the_next_run_makes_it_whole(killed, whole, nights=2)


def test_a_first_night_survives_a_kill(fork, tmp_path):
    for whole, killed in kills(Site.create(tmp_path / "site"), fork, tmp_path, 8):
        assert_the_next_run_makes_it_whole(killed, whole, nights=1)


def test_two_processes_at_once_make_one_night(site, fork):
    processes = [fork(site)[0] for _ in range(2)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    assert (len(site.ledger.read()), len(site.runs()), site.versions()) == (12, 2, [1, 2])
