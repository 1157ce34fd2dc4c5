import shutil

import pytest
from starlette.testclient import TestClient

from nightcast.web.app import create_app
from tests.support.workstation import DAYS, pass_night, write_job


@pytest.fixture(scope="session")
def lived_in(tmp_path_factory):
    """A folder whose job has run on three nights, the last of them the day before its data ends."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NIGHTCAST_HOME", raising=False)
        config = write_job(tmp_path_factory.mktemp("workstation"))
        for day in DAYS[-4:-1]:
            pass_night(config, day, documented=day == DAYS[-2])
    return config.parent


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in ("NIGHTCAST_HOME", "NIGHTCAST_TOKEN", "PREFECT_API_URL", "MLFLOW_TRACKING_URI"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def config(lived_in, tmp_path):
    return shutil.copytree(lived_in, tmp_path / "project") / "nightcast.toml"


@pytest.fixture
def client(config):
    with TestClient(create_app(config), base_url="http://127.0.0.1:8600") as client:
        yield client


@pytest.fixture
def bare(tmp_path):
    """A client of a server that has no job file."""
    with TestClient(create_app(tmp_path / "nightcast.toml"), base_url="http://127.0.0.1:8600") as client:
        yield client
