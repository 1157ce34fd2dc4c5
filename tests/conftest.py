from pathlib import Path

import pytest

from tests.support.receiver import receiver  # noqa: F401


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="folder of real data files to check against")


@pytest.fixture(scope="session")
def real_data(request):
    folder = request.config.getoption("--data")
    if folder is None:
        pytest.skip("needs --data")
    return folder.resolve()
