"""Alerts with no server that stays up: `nightcast run` from cron, and the watchdog."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from nncore.updating import actualise
from storage.state import JobState, LastRun, locked, write_state
from storage.status import findings
from tests.support.commands import background, eventually, nightcast
from tests.support.receiver import SECRET
from tests.support.services import Site, closes, day
from tests.support.workstation import pass_night

pytestmark = pytest.mark.slow


def test_a_clean_night_is_silent_and_a_bad_one_sends_one_alert(tmp_path, receiver):
    site, hook = Site.create(tmp_path), {"NIGHTCAST_WEBHOOK_URL": receiver.url}
    assert nightcast(tmp_path, "run", "--as-of", str(day(0)), **hook).returncode == 0
    assert receiver.texts == []

    with site.config.open("a") as config:
        config.write('[jobs.broken]\nsource = { type = "file", path = "absent.csv" }\n')
    result = nightcast(tmp_path, "run", **hook)  # tonight, the data is years old
    ((failed, stale),) = (text.splitlines() for text in receiver.texts)
    assert failed.startswith("broken: Failed") and "absent.csv" in failed
    assert stale.startswith("shares: NeedsAttention") and "Stale data in 3 series" in stale
    assert result.returncode == 1 and SECRET not in result.stdout + result.stderr
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]


def eve_of(cause, site, tmp_path):
    """A copy of `site` from before the first night that finds `cause`, and that night's day."""
    for number in range(60):
        eve = site.copy(tmp_path / f"before {number}")
        pass_night(site.config, pd.Timestamp(day(number)), site.name)
        if cause in findings(site.state):
            return eve, day(number)
    pytest.fail(f"no night found {cause}")


def alert_of(site, as_of, receiver):
    result = nightcast(site.root, "run", "--as-of", str(as_of), NIGHTCAST_WEBHOOK_URL=receiver.url)
    (text,) = receiver.texts
    assert result.returncode == 0 and text.startswith("shares: NeedsAttention")
    return text


def test_drift_sends_an_alert(tmp_path, receiver):
    frame = closes()
    frame.loc[str(day(3)) :, "S01"] *= 1.5 ** np.arange(57) ** 1.1
    site = Site.create(tmp_path / "site", frame, horizon=1)
    text = alert_of(*eve_of("drift", site, tmp_path), receiver)
    assert "Drift in 1 series" in text and "S01" in text


def test_lost_skill_sends_an_alert(tmp_path, receiver, monkeypatch):
    def spoiled(model, data):
        return replace(actualise(model, data), served="seasonal naive")  # far too wide for prices

    monkeypatch.setattr("tasks.night.decisions.actualise", spoiled)
    site = Site.create(tmp_path / "site", resynthesize_every=365)
    assert "Live skill is -" in alert_of(*eve_of("skill", site, tmp_path), receiver)


def test_a_broken_job_file_alerts_and_a_broken_webhook_only_warns(tmp_path, receiver):
    (tmp_path / "nightcast.toml").write_text("not toml")
    receiver.status = 500
    result = nightcast(tmp_path, "run", NIGHTCAST_WEBHOOK_URL=receiver.url)
    assert receiver.having("not valid TOML")
    assert "no alert was sent" in result.stderr and "not valid TOML" in result.stderr


def test_a_run_that_is_told_to_stop_alerts(tmp_path, receiver):
    site = Site.create(tmp_path)
    with (
        locked(site.folder),
        background(tmp_path, "nightcast", "run", NIGHTCAST_WEBHOOK_URL=receiver.url) as run,
    ):
        eventually(lambda: "Waiting for another run" in run.output(), run)
        run.terminate()
        assert run.wait(120) != 0
    assert len(receiver.texts) == 1 and receiver.having("rashed")


def test_the_watchdog_reports_only_an_overdue_night(tmp_path, receiver):
    site, hook = Site.create(tmp_path), {"NIGHTCAST_WEBHOOK_URL": receiver.url}
    with site.config.open("a") as config:
        config.write('schedule = { cron = "30 1 * * *" }\n')
    for days_ago in (0, 2):
        run = LastRun(state="completed", message="", finished=datetime.now(UTC) - timedelta(days_ago))
        write_state(site.folder, JobState(last_run=run))
        assert nightcast(tmp_path, "alert", **hook).returncode == 0
    assert len(receiver.texts) == 1 and receiver.having("shares: The run due at")
    assert nightcast(tmp_path, "alert", "--test", **hook).returncode == 0 and len(receiver.texts) == 2
    assert "NIGHTCAST_WEBHOOK_URL" in nightcast(tmp_path, "alert").stderr
