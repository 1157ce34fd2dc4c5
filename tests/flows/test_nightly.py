import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from nightcast import Forecaster
from nightcast.cli import app
from nncore.errors import NightcastError
from nncore.model_files import FORMAT_VERSION
from nncore.monitoring import BASELINE_COLUMNS
from nncore.table import FORECAST_COLUMNS, QUANTILE_COLUMNS
from nncore.updating import Contest, actualise
from storage.ledger import KEY
from storage.rollback import roll_back
from storage.state import model_path, report_path, state_path
from storage.status import job_status
from storage.tracking.outbox import waiting_records
from tasks.night.replay import repeat_night, replay
from tasks.watcher import watching
from tests.support.fake_yahoo import random_closes
from tests.support.fake_yahoo import yahoo as yahoo
from tests.support.services import Site, closes, day, free_port, long_table


def history(number):
    return closes().loc[: str(day(number))]


def assert_same_forecasts(first, second):
    np.testing.assert_array_equal(first[FORECAST_COLUMNS[3:]], second[FORECAST_COLUMNS[3:]])
    assert list(first["series"]) == list(second["series"]) and list(first["date"]) == list(second["date"])


def attention(site, later=timedelta()):
    return job_status(site.job, site.home, datetime.now(UTC) + later).attention


def command(site, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--config", str(site.config)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def decide_contests(monkeypatch, promote):
    monkeypatch.setattr(
        "tasks.night.decisions.contest", lambda *_: Contest(promote, "so judged", 20, 1.0, 0.9)
    )


def test_flow_quick_path_and_mlflow_model_agree(first_night):
    table = first_night.ledger.latest()
    assert_same_forecasts(table, Forecaster(horizon=2, kind="price").fit(history(0)).predict())
    champion, long = first_night.load_champion(), long_table(history(0))
    assert_same_forecasts(table, champion.predict(long))
    assert_same_forecasts(table, champion.predict(long.astype({"series": "category", "date": "str"})))
    assert len(champion.predict(long.astype({"value": "int64"}))) == len(table)
    assert len(champion.predict(long.groupby("series").tail(20))) == len(table)


def test_the_mlflow_run_holds_the_whole_record(first_night):
    (run,) = first_night.runs()
    assert run.info.status == "FINISHED"
    assert run.data.params["data_digest"] == run.inputs.dataset_inputs[0].dataset.digest
    assert (run.data.params["horizon"], run.data.tags["start"]) == ("2", "cold")
    assert run.data.metrics["skill"] == first_night.state.champion.verified_skill
    assert len([name for name in run.data.metrics if name.startswith("pinball/")]) >= 3
    assert any("garch" in name for name in run.data.metrics)
    assert len(first_night.mlflow.get_metric_history(run.info.run_id, "synthesis/neurons")) > 1
    files = {path.name for path in first_night.home.glob("mlartifacts/**/*")}
    assert {"report.html", "forecasts.csv", "forecasts.png", "synthesis.png", "verification.png"} <= files
    assert not [name for name in files if name.endswith((".pkl", ".nbi", ".nbc"))]
    assert "S02" in report_path(first_night.folder).read_text()
    assert str(first_night.root) not in state_path(first_night.folder).read_text()


def test_prefect_shows_the_stages_and_links_to_mlflow(first_night):
    from prefect import get_client
    from prefect.client.schemas.filters import ArtifactFilter

    flow_run = first_night.state.last_run.flow_run_id
    with get_client(sync_client=True) as client:
        (artifact,) = client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [flow_run]}))
        assert set(client.read_flow_run(flow_run).parameters) == {"config", "job", "as_of", "resynthesize"}
    assert first_night.runs()[0].info.run_id in artifact.data
    assert "| S01 |" in artifact.data


def test_missed_nights_are_caught_up_warm_and_a_repeat_adds_nothing(site, tmp_path):
    assert site.run(5).name == "Completed"
    assert site.run(5).name == "NothingNew"
    first, second = site.runs()
    assert (second.data.tags["start"], second.data.tags["parent_version"]) == ("warm", "1")
    assert {name for name in first.data.metrics if "/" not in name} <= set(second.data.metrics)
    assert (site.versions(), site.alias(), site.state.champion.trained_through) == ([1, 2], 2, day(5))
    assert_same_forecasts(site.ledger.latest(), site.load_champion().predict(long_table(history(5))))

    assert command(site, "export", "shares", "--out", tmp_path / "ledger.csv").exit_code == 0
    exported = pd.read_csv(tmp_path / "ledger.csv").query("series == 'S00'")
    assert list(exported["version"]) == [1, 1, 2, 2]
    np.testing.assert_array_equal(exported["actual"], [*history(2)["S00"][-2:], np.nan, np.nan])
    result = command(site, "status", "--json")
    assert (result.exit_code, json.loads(result.stdout)["jobs"][0]["live"]["days"]) == (0, 2)


def test_later_values_change_nothing_as_of_a_date(site, tmp_path):
    other, altered = site.copy(tmp_path / "other"), closes()
    altered.loc[str(day(4)) :] *= 1.5
    other.write_data(altered)
    site.run(3), other.run(3)
    pd.testing.assert_frame_equal(site.ledger.read(), other.ledger.read())


def test_an_earlier_date_uses_no_later_net_and_leaves_the_state(site):
    before = contents(site.home)
    with watching(print) as watcher:
        assert site.run(-10).is_completed()
    assert_same_forecasts(
        watcher.outcome.table, Forecaster(horizon=2, kind="price").fit(history(-10)).predict()
    )
    assert contents(site.home) == before


@pytest.mark.parametrize(("promote", "action", "parent"), [(True, "promoted", None), (False, "kept", 1)])
def test_the_contest_decides_and_either_way_the_latest_days_are_in(
    site, monkeypatch, promote, action, parent
):
    decide_contests(monkeypatch, promote)
    state = site.run(25)
    champion, tags = site.state.champion, site.runs()[-1].data.tags
    assert (tags["action"], champion.parent, champion.trained_through) == (action, parent, day(25))
    assert "35 days ago" in state.message and "so judged" in state.message and "so judged" in tags["reason"]
    site.run(26)
    assert site.state.nights[-1].action == "actualised"


def test_a_challenger_that_is_no_better_changes_nothing(site):
    issued = site.ledger.read()
    assert site.run(0, resynthesize=True).is_completed()
    assert (site.state.nights[-1].action, site.versions()) == ("kept", [1])
    pd.testing.assert_frame_equal(site.ledger.read(), issued)


def test_changed_settings_replace_the_net_outright(site):
    site.configure(horizon=3)
    assert "settings changed" in site.run(0).message
    assert list(site.ledger.read("S00")["version"]) == [1, 1, 2]
    with pytest.raises(NightcastError, match="other settings"):
        roll_back(site.job, site.home, None)


def test_a_rollback_holds_for_a_synthesis_period(site, monkeypatch):
    decide_contests(monkeypatch, True)
    site.run(5, resynthesize=True)
    assert command(site, "rollback", "shares").exit_code == 0
    assert site.alias() == 1
    site.run(25)
    assert (site.alias(), site.versions(), site.ledger.read()["version"].iloc[-1]) == (1, [1, 2], 1)
    assert_same_forecasts(site.ledger.latest(), site.load_champion().predict(long_table(history(25))))
    site.run(30)
    assert (site.alias(), site.state.held_until) == (3, None)
    with pytest.raises(NightcastError, match="versions kept are 1, 2, 3"):
        roll_back(site.job, site.home, 9)


def test_retention_spares_champion_rollback_targets_and_ledger(site, monkeypatch):
    decide_contests(monkeypatch, True)
    site.configure(keep_nights=1)
    for number in range(1, 6):
        site.run(number, resynthesize=number == 2)
    assert site.versions() == sorted(int(path.stem) for path in site.folder.glob("models/*")) == [2, 5, 6]
    assert len(list(site.home.glob("mlartifacts/**/data/*.npz"))) == 3
    assert len(list(site.home.glob("mlartifacts/**/forecasts.csv"))) == 1
    assert site.ledger.read()["origin"].nunique() == len(site.runs()) == 6
    roll_back(site.job, site.home, 2)
    assert len(site.load_champion().predict(long_table(history(5)))) == 6


def test_a_night_that_held_a_symbol_out_can_be_repeated(prefect_server, yahoo, tmp_path):
    site = Site.create(tmp_path)
    site.config.write_text(f'[jobs.{site.name}]\nsource = {{ type = "yahoo", symbols = ["A", "B"] }}\n')
    prices = random_closes(300)
    yahoo.list("A", prices[:-2]), yahoo.list("B", prices[:-2] * 2)
    site.run()
    unlisted_split = prices / np.where(np.arange(300) < 298, 1, 3)
    yahoo.list("A", unlisted_split), yahoo.list("B", prices * 2)
    site.run()
    repeated, _ = repeat_night(site.job, site.folder, 2)
    assert list(repeated["series"]) == ["B"]
    issued = site.ledger.read().query("night == 2")
    np.testing.assert_array_equal(repeated[QUANTILE_COLUMNS], issued[QUANTILE_COLUMNS])


def test_one_broken_series_of_a_hundred(prefect_server, tmp_path):
    frame = closes(100).iloc[280:]
    frame["S42"] = 7.0
    site = Site.create(tmp_path, frame, horizon=1)
    state = site.run(0)
    assert state.is_failed() and state.name == "Partial" and "S42" in state.message
    assert len(site.ledger.read()) == 99
    assert site.state.last_run.problems == {"S42": "constant: every value is 7"}
    assert site.runs()[0].data.tags["outcome"] == "partial"
    assert command(site, "status").exit_code == 1
    with pytest.warns(UserWarning, match="S42: constant"):
        served = site.load_champion().predict(long_table(frame.loc[: str(day(0))]))
    assert_same_forecasts(site.ledger.latest(), served)


def test_the_report_flags_a_stale_series_and_gives_the_live_record(prefect_server, tmp_path):
    frame = closes()
    frame.loc[str(day(2)) :, "S01"] = np.nan
    site = Site.create(tmp_path, frame)
    site.run(0), site.run(5)
    report = report_path(site.folder).read_text()
    assert report.partition("<summary><span><b>")[2].startswith("S01")
    assert f"its last value is from {day(1)}" in report and "every series was forecast" not in report
    assert f"{site.state.live.skill:+.1%}" in report and site.state.last_run.message in report


def test_notes_on_the_data_reach_the_log_and_mlflow(site, caplog):
    site.write_data(closes().iloc[5:])
    assert site.run(1).name == "Completed"
    (notes,) = site.home.glob("mlartifacts/**/notes.json")
    assert "start later" in json.loads(notes.read_text())[0] and "start later" in caplog.text


def test_stale_data_and_missed_runs_need_attention(site):
    assert attention(site) == {}
    assert set(attention(site, timedelta(days=5))) == {"missed"}
    site.config.write_text(site.config.read_text() + 'schedule = { cron = "0 1 * * *" }\n')
    assert set(attention(site, timedelta(hours=27))) == {"missed"}
    assert site.run().name == "NeedsAttention"
    assert "stale" in attention(site)


def test_two_runs_at_once_make_one_night(site):
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(copy_context().run, site.run, 1) for _ in range(2)]
    assert sorted(run.result().name for run in runs) == ["Completed", "NothingNew"]
    assert (len(site.ledger.read()), len(site.runs()), site.versions()) == (12, 2, [1, 2])


def test_forecasts_arrive_while_mlflow_is_down_and_the_record_follows(site, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"http://ops:hunter2@127.0.0.1:{free_port()}")
        for name in ("USERNAME", "PASSWORD"):
            patch.setenv(f"MLFLOW_TRACKING_{name}", "")
        states = [site.run(1), site.run(2)]
    assert all(state.is_completed() and "MLflow" in state.message for state in states)
    assert site.ledger.read()["origin"].nunique() == 3
    assert set(attention(site)) == {"tracking"}
    assert not any(b"hunter2" in content for content in contents(site.home).values())
    assert "hunter2" not in caplog.text + states[0].message
    site.run(3)
    assert (len(site.runs()), site.versions(), site.alias(), attention(site)) == (4, [1, 2, 3, 4], 4, {})


def test_a_newly_configured_mlflow_gets_the_champion_without_new_data(site, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", Site.create(tmp_path / "other").uri)
    assert [site.run(0).name for _ in range(2)] == ["Completed", "NothingNew"]
    assert (len(site.runs()), site.alias(), len(site.ledger.read())) == (1, 1, 6)


def test_a_record_cut_off_at_each_call_is_finished_without_duplicates(site, monkeypatch):
    from mlflow import MlflowClient

    def then_fail(method):
        def call(*args, **kwargs):
            method(*args, **kwargs)
            raise ConnectionError("the reply was lost")

        return call

    for name in ("create_run", "log_inputs", "create_logged_model", "create_model_version", "set_terminated"):
        with monkeypatch.context() as patch:
            patch.setattr(MlflowClient, name, then_fail(getattr(MlflowClient, name)))
            assert "reply was lost" in site.run(1).message
    site.run(1)
    run = site.runs()[-1]
    assert (len(site.runs()), site.versions(), site.alias(), run.info.status) == (2, [1, 2], 2, "FINISHED")
    assert (
        len(site.mlflow.get_metric_history(run.info.run_id, "skill")) == len(run.inputs.dataset_inputs) == 1
    )
    assert len(site.mlflow.search_logged_models([run.info.experiment_id])) == 2


@pytest.mark.parametrize("name", ["2.npz", "scores.parquet", "state.json"])
def test_a_failed_write_loses_nothing(site, monkeypatch, name):
    issued, rename, failures = site.ledger.read(), Path.replace, [OSError(28, "No space left on device")]

    def full_disk(path, target):
        if target.name == name and failures:
            raise failures.pop()
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", full_disk)
    state = site.run(1)
    assert state.is_failed() and "No space left" in state.message and "No space" in attention(site)["failed"]
    pd.testing.assert_frame_equal(site.ledger.read(), issued)
    assert site.run(1).name == "Completed"
    assert (len(site.ledger.read()), site.versions()) == (12, [1, 2])
    assert [run.info.status for run in site.runs()] == ["FINISHED", "FAILED", "FINISHED"]


def test_damaged_model_and_parquet_files_are_replaced(site):
    for path in [model_path(site.folder, 1), *site.folder.glob("ledger/*"), *site.folder.glob("*.parquet")]:
        os.truncate(path, 100)
    assert "damaged" in site.run(1).message
    ledger = site.ledger.read()
    assert (len(ledger), ledger["actual"].count(), site.alias()) == (12, 3, 2)


def test_a_damaged_or_later_state_file_is_refused_and_the_ledger_outlives_it(site):
    for content, cause in (('{"format": 2}', "later Nightcast"), ('{"form', "damaged")):
        state_path(site.folder).write_text(content)
        assert cause in site.run(1).message and cause in attention(site)["failed"]
    state_path(site.folder).unlink()
    site.run(1)
    assert list(site.ledger.read("S00")["version"]) == [1, 1, 2, 2]


def test_a_champion_from_a_later_release_is_refused_and_not_replaced(site):
    with zipfile.ZipFile(model_path(site.folder, 1), "w") as archive:
        archive.writestr("model.json", json.dumps({"format_version": FORMAT_VERSION + 1}))
    state = site.run(1)
    assert state.is_failed() and "upgrade" in state.message and site.state.champion.number == 1


def test_a_moved_folder_works(site, tmp_path):
    site.run(0)
    moved = Site(Path(shutil.move(site.root, tmp_path / "new place")))
    assert moved.run(0).name == "NothingNew"
    assert_same_forecasts(moved.ledger.latest(), moved.load_champion().predict(long_table(history(0))))
    moved.run(1)
    assert all(moved.mlflow.list_artifacts(run.info.run_id) for run in moved.runs())
    assert not site.root.exists() and not waiting_records(moved.folder)


def test_replay_gives_the_live_nights_numbers_and_leaves_them_alone(site, tmp_path):
    site.run(1), site.run(2)
    before = contents(site.home)
    result = command(
        site, "replay", "shares", "--from", day(0), "--to", day(2), "--out", tmp_path / "r.parquet"
    )
    assert result.exit_code == 0 and "3 nights" in result.output
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "r.parquet"), site.ledger.read(), check_dtype=False
    )
    assert contents(site.home) == before


def test_drift_brings_a_synthesis_forward(tmp_path):
    days = closes().index
    sales = pd.DataFrame(100 + np.random.default_rng(0).normal(size=(len(days), 2)), days, ["A", "B"])
    sales.loc[str(day(3)) :, "A"] += 2.0 ** np.minimum(np.arange(57), 20) * 5
    site = Site.create(tmp_path, sales, kind="flow", horizon=1)
    result = replay(site.job, site.folder, day(0), day(14), print)
    assert ["1 series drifted" in night.reason for night in result.nights].count(True) == 1
    assert not result.ledger.duplicated(KEY).any()


def test_a_net_that_loses_to_its_baseline_live_is_no_longer_served(site, monkeypatch):
    def spoiled(model, data):
        return replace(actualise(model, data), served="seasonal naive")  # far too wide for prices

    site.configure(resynthesize_every=365)
    decide_contests(monkeypatch, False)
    with monkeypatch.context() as patch:
        patch.setattr("tasks.night.decisions.actualise", spoiled)
        result = replay(site.job, site.folder, day(0), day(59), print)
    verdict = next(night for night in result.nights if "the baseline is served" in night.reason)
    after = result.ledger.query("night == @verdict.number")
    np.testing.assert_array_equal(after[QUANTILE_COLUMNS], after[BASELINE_COLUMNS])
    assert verdict.number >= 20 and after["served"].iloc[0] in verdict.reason


def test_past_nights_repeat_after_their_data_was_rewritten(site):
    site.run(1)
    site.write_data(closes(seed=1))
    site.run(2)
    for number in (1, 2):
        repeated, _ = repeat_night(site.job, site.folder, number)
        issued = site.ledger.read().query("night == @number")
        np.testing.assert_array_equal(repeated[QUANTILE_COLUMNS], issued[QUANTILE_COLUMNS])
