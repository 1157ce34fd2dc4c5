import pytest

from tests.support.services import Site


@pytest.fixture(scope="session")
def prefect_server():
    """Yields the address of one real Prefect server for all flow tests."""
    from prefect.settings import get_current_settings
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield get_current_settings().api.url


@pytest.fixture(scope="session")
def first_night(prefect_server, tmp_path_factory):
    """A site after its first night. Tests that change it take `site` instead."""
    site = Site.create(tmp_path_factory.mktemp("first night"))
    state = site.run(0)
    assert state.is_completed(), state.message
    return site


@pytest.fixture
def site(first_night, tmp_path, monkeypatch):
    """A copy of `first_night`, whose later nights skip the drawing that takes most of their time."""
    monkeypatch.setattr("tasks.night.documents._draw", lambda *_: None)
    return first_night.copy(tmp_path / "site")
