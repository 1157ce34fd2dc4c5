import io
import json

import pandas as pd
import pytest
from prometheus_client.parser import text_string_to_metric_families

from nightcast.web import limits
from nightcast.web.schemas import Forecasts, PostedForecasts
from nncore.table import FORECAST_COLUMNS, QUANTILE_COLUMNS
from storage.ledger import Ledger
from storage.state import model_path, read_state, write_state
from tests.support.workstation import DAYS, FORMULA, NAMES, SLASHED, as_posted, pass_night, takings

LATEST, FORECAST = "/api/jobs/shops/latest", "/api/jobs/shops/forecast"


@pytest.fixture
def folder(config):
    return config.parent / ".nightcast" / "jobs" / "shops"


def test_latest_is_the_ledgers_table_exactly(client, folder):
    first, cached = client.get(LATEST), client.get(LATEST)
    assert first.content == cached.content
    Forecasts.model_validate_json(first.content)
    served, stored = pd.DataFrame(first.json()["forecasts"]), Ledger(folder).latest()
    assert list(served) == FORECAST_COLUMNS
    assert set(served["series"]) == set(NAMES)
    assert set(served["origin"]) == {"2024-02-28"}
    assert (served[QUANTILE_COLUMNS].to_numpy() == stored[QUANTILE_COLUMNS].to_numpy()).all()


def test_a_new_night_is_served_without_a_restart(client, config):
    before = client.get(LATEST).json()
    pass_night(config, DAYS[-1])
    after = client.get(LATEST).json()
    assert after["forecasts"][0]["origin"] == "2024-02-29"
    assert after["version"] == before["version"] + 1
    assert client.post(FORECAST, json=as_posted(takings())).json()["version"] == after["version"]


def test_a_night_killed_just_after_its_commit_is_served_whole(client, config, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("storage.state._settle", lambda _: None)
        pass_night(config, DAYS[-1])
    latest = client.get(LATEST).json()
    assert (latest["version"], latest["forecasts"][0]["origin"]) == (4, "2024-02-29")


def test_an_earlier_champion_takes_over_without_a_restart(client, folder):
    history = as_posted(takings())
    before = client.post(FORECAST, json=history).json()
    state = read_state(folder)
    state.champion, state.held_until = state.versions[0], state.through
    write_state(folder, state)
    after = client.post(FORECAST, json=history).json()
    assert (before["version"], after["version"]) == (3, 1)
    assert "issued before that" in client.get("/jobs/shops").text
    assert "Rolled back: version 1 is held until 2024-02-28" in client.get("/").text


def test_the_nights_history_posted_gives_the_nights_forecast(client):
    reply = client.post(FORECAST, json=as_posted(takings().query("date <= '2024-02-28'")))
    PostedForecasts.model_validate_json(reply.content)
    posted, latest = (pd.DataFrame(each.json()["forecasts"]) for each in (reply, client.get(LATEST)))
    pd.testing.assert_frame_equal(posted, latest, rtol=1e-5)


def test_a_history_too_short_to_train_on_is_still_forecast(client):
    reply = client.post(FORECAST, json=as_posted(takings(["New"], DAYS[-21:]))).json()
    assert (len(reply["forecasts"]), reply["problems"]) == (7, {})


def test_one_bad_posted_series_is_named_and_stops_no_other(client):
    history = pd.concat([takings(["Harbour"]), takings(["Tiny"], DAYS[-3:])])
    reply = client.post(FORECAST, json=as_posted(history)).json()
    assert {row["series"] for row in reply["forecasts"]} == {"Harbour"}
    assert "too little history" in reply["problems"]["Tiny"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "Invalid JSON"),
        ('{"history": []}', "at least 1 item"),
        ('{"history": [{"series": "a", "date": "31/01/2024", "value": 1}]}', "history.0.date"),
        ('{"history": [{"series": "a", "date": "2024-01-31", "value": NaN}]}', "finite"),
        ('{"history": [{"series": "a", "date": "2024-01-31"}]}', "history.0.value"),
        ('{"history": [{"series": "a", "date": "2024-01-31", "value": 1}]}', "too little history"),
        ('{"history": [{"series": "a", "date": "2024-01-31", "value": null}]}', "value"),
        ('{"history": [{"series": "a", "date": "0001-01-01", "value": 1}]}', "1"),
    ],
)
def test_bad_history_is_refused_with_its_cause(client, body, cause):
    reply = client.post(FORECAST, content=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_oversized_history_is_refused_declared_or_chunked(client):
    declared = {"Content-Length": str(limits.HISTORY_BYTES + 1)}
    assert client.post(FORECAST, content=b"{}", headers=declared).status_code == 413
    chunks = (b" " * limits.MEGABYTE for _ in range(65))
    assert client.post(FORECAST, content=chunks).status_code == 413


def test_a_busy_server_refuses_more_forecasts_and_recovers(client):
    history, turns = json.dumps(as_posted(takings(["Harbour"]))), client.app.state.forecast_turns
    for _ in range(limits.FORECASTS_AT_ONCE):
        assert client.post(FORECAST, content="{").status_code == 422  # gives its turn back
        assert turns.acquire(blocking=False)
    refused = client.post(FORECAST, content=history)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert client.get(LATEST).status_code == 200
    turns.release()
    assert client.post(FORECAST, content=history).status_code == 200


def test_downloads_keep_names_as_text(client):
    table = pd.read_csv(io.StringIO(client.get(f"{LATEST}.csv", params={"series": FORMULA}).text))
    assert set(table["series"]) == {"'" + FORMULA}
    reply = client.get("/api/jobs/shops/ledger.csv", params={"series": SLASHED})
    name = "shops-..-EUR-USD-spot-a-1-b-%C3%BC-ledger.csv"
    assert reply.headers["Content-Disposition"] == f"attachment; filename*=UTF-8''{name}"
    assert pd.read_csv(io.StringIO(reply.text))["actual"].notna().sum() == 3


@pytest.mark.parametrize(
    "path", ["/api/jobs/nope/latest", f"{LATEST}?series=nope", f"{LATEST}.csv?series=nope"]
)
def test_an_unknown_name_is_named(client, path):
    reply = client.get(path)
    assert reply.status_code == 404
    assert "'nope'" in reply.json()["detail"]


def test_damaged_files_give_a_message(client, folder):
    (folder / "latest.parquet").write_bytes(b"torn")
    model_path(folder, 3).write_bytes(b"torn")
    for reply in (client.get(LATEST), client.post(FORECAST, json=as_posted(takings(["Harbour"])))):
        assert reply.status_code == 503
        assert "damaged" in reply.json()["detail"]


def test_metrics_agree_with_the_status(client):
    [status] = client.get("/api/jobs").json()
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    assert {sample.labels["forecast_job"] for sample in samples} == {"shops"}
    gauges = {sample.name.removeprefix("nightcast_"): sample.value for sample in samples}
    assert gauges["live_skill_ratio"] == status["live"]["skill"]
    assert gauges["live_coverage_80_ratio"] == status["live"]["coverage_80"]
    assert gauges["series_with_problems"] == gauges["needs_attention"] == 1
    age = pd.Timestamp.now("UTC") - pd.Timestamp("2024-02-28", tz="UTC")
    assert gauges["data_age_seconds"] == pytest.approx(age.total_seconds(), abs=60)


def test_a_job_that_never_succeeded_can_still_be_alerted_on(bare, tmp_path):
    (tmp_path / "nightcast.toml").write_text('[jobs.new]\nsource = { type = "file", path = "x.csv" }\n')
    assert 'nightcast_last_success_timestamp_seconds{forecast_job="new"} 0.0' in bare.get("/metrics").text
    assert "nightcast run" in bare.get("/api/jobs/new/latest").json()["detail"]


def test_every_reference_in_the_openapi_schema_resolves(bare):
    reply = bare.get("/openapi.json")
    used = {part.partition('"')[0] for part in reply.text.split("#/components/schemas/")[1:]}
    assert {"History", "Observation", "Forecasts"} <= used <= set(reply.json()["components"]["schemas"])
