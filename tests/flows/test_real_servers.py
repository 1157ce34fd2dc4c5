"""The installed command, a real MLflow server, and the model in an environment of its own."""

import os
import subprocess
import sys
import time

import httpx
import numpy as np
import pandas as pd
import pytest

from nncore.table import QUANTILE_COLUMNS
from storage.ledger import Ledger
from storage.tracking.registry import Registry
from tests.support.commands import nightcast
from tests.support.services import BIN, closes, day, free_port, long_table, mlflow_server, serving

pytestmark = pytest.mark.slow


def test_the_demo_runs_twice_among_the_users_own_files(tmp_path):
    own = {"tasks.py": "raise SystemExit(9)", "flows.py": "raise SystemExit(9)", "nightcast.toml": "not toml"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    first, second = nightcast(tmp_path, "demo"), nightcast(tmp_path, "demo")
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert "NASDAQ" in first.stdout and "mlflow.db" in first.stdout and "tale" not in first.stdout
    assert "No new data" in second.stdout and "NASDAQ" in second.stdout
    assert len(Ledger(tmp_path / ".nightcast/jobs/nightcast-demo").read()) == 15
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.name != ".nightcast"} == own
    assert nightcast(tmp_path, "status", "--config", ".nightcast/demo.toml").returncode == 0


def test_a_broken_job_stops_no_other(site, prefect_server):
    broken = '[jobs.broken]\nsource = { type = "file", path = "absent.csv" }\n'
    site.config.write_text(broken + site.config.read_text())
    address = prefect_server.replace("://", "://ops:hunter2@")
    result = nightcast(site.root, "run", "--as-of", str(day(1)), PREFECT_API_URL=address)
    assert result.returncode == 1 and "absent.csv" in result.stderr
    assert site.state.through == day(1) and "hunter2" not in result.stdout + result.stderr


def test_mistakes_are_named_before_any_flow_starts(tmp_path):
    (tmp_path / "nightcast.toml").write_text(
        '[jobs.a]\nsource = { type = "file", path = "a.csv" }\nhorizn = 2'
    )
    result = nightcast(tmp_path, "run")
    assert result.returncode == 1 and "horizn" in result.stderr and not (tmp_path / ".nightcast").exists()

    (tmp_path / "nightcast.toml").write_text('[jobs.a]\nsource = { type = "file", path = "a.csv" }')
    result = nightcast(tmp_path, "run", PREFECT_API_URL=f"http://ops:hunter2@127.0.0.1:{free_port()}/api")
    assert result.returncode == 1 and "Prefect server" in result.stderr and "hunter2" not in result.stderr


def test_an_mlflow_server_that_dies_in_mid_run_gets_the_record_later(site, tmp_path, monkeypatch):
    port, crown = free_port(), Registry.crown
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    site.configure(keep_nights=1)
    server = mlflow_server(tmp_path / "server", port)

    def stop_then_crown(*arguments):
        server.__exit__(None, None, None)
        time.sleep(0.5)
        crown(*arguments)

    with server, monkeypatch.context() as patch:
        patch.setattr(Registry, "crown", stop_then_crown)
        assert "MLflow record waits" in site.run(1).message
    assert site.ledger.latest()["origin"].max().date() == day(1)

    with mlflow_server(tmp_path / "server", port):
        assert site.run(2).name == site.run(3).name == "Completed"
        assert [run.info.status for run in site.runs()] == ["FINISHED"] * 3
        assert (site.versions(), site.alias()) == ([2, 3], 3)
        assert len(list(tmp_path.glob("server/artifacts/**/data/*.npz"))) == 2
        served = site.load_champion().predict(long_table(closes().loc[: str(day(3))]))
    np.testing.assert_array_equal(served[QUANTILE_COLUMNS], site.ledger.latest()[QUANTILE_COLUMNS])


def test_the_model_serves_json_with_only_its_listed_requirements(first_night, tmp_path):
    (model,) = (path.parent for path in first_night.home.glob("mlartifacts/**/MLmodel"))
    assert "nightcast" not in (model / "requirements.txt").read_text()
    python = tmp_path / "env/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    install = [BIN / "uv", "pip", "install", "--quiet", "--system-certs", "--python", python]
    subprocess.run([*install, "--requirement", model / "requirements.txt"], check=True)
    assert subprocess.run([python, "-c", "import numba"], capture_output=True).returncode == 1

    port = free_port()
    command = [python.with_name("mlflow"), "models", "serve", "-m", "models:/shares@champion"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "MLFLOW_TRACKING_URI": first_night.uri,
        "MLFLOW_ALLOW_PICKLE_DESERIALIZATION": "false",
    }
    records = long_table(closes().loc[: str(day(0))]).astype({"date": "str"}).to_dict("records")
    address = f"http://127.0.0.1:{port}"
    with serving(
        [*command, "--env-manager", "local", "-p", str(port)],
        f"{address}/ping",
        cwd=tmp_path,
        env=environment,
    ):
        reply = httpx.post(
            f"{address}/invocations", json={"dataframe_records": records}, timeout=60, trust_env=False
        )
    served, issued = pd.DataFrame(reply.json()["predictions"]), first_night.ledger.latest()
    np.testing.assert_array_equal(served[QUANTILE_COLUMNS], issued[QUANTILE_COLUMNS])
    assert list(pd.to_datetime(served["date"])) == list(issued["date"])
