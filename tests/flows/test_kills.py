"""SIGKILL at points spread over a run. Each run is forked from one process that has done the imports."""

import multiprocessing
import signal

import numpy as np
import pandas as pd
import pytest

from nncore.model_files import load_model
from storage.state import champion_path
from storage.tracking.outbox import waiting_records
from tests.support.killing import run_night

pytestmark = pytest.mark.slow
POINTS = 20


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


def test_nothing_is_lost_or_doubled_after_a_kill(site, fork, tmp_path):
    whole = site.copy(tmp_path / "whole")
    process, writes = fork(whole)
    process.join()
    assert process.exitcode == 0 and writes.value >= POINTS
    for point in np.linspace(1, writes.value, POINTS).round().astype(int):
        killed = site.copy(tmp_path / str(point))
        process, _ = fork(killed, point)
        process.join()
        assert process.exitcode == -signal.SIGKILL
        load_model(champion_path(killed.folder))
        assert len(killed.ledger.read()) in (6, 12)

        assert killed.run(1).is_completed(), point
        pd.testing.assert_frame_equal(killed.ledger.read(), whole.ledger.read())
        assert [run.info.status for run in killed.runs()] == ["FINISHED"] * 2, point
        assert (killed.versions(), killed.alias(), waiting_records(killed.folder)) == ([1, 2], 2, [])
        assert killed.load_champion().metadata.run_id == killed.runs()[1].info.run_id
        assert killed.state.live == whole.state.live


def test_two_processes_at_once_make_one_night(site, fork):
    processes = [fork(site)[0] for _ in range(2)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    assert (len(site.ledger.read()), len(site.runs()), site.versions()) == (12, 2, [1, 2])
