import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from nightcast.web.server import run_server
from nncore.errors import NightcastError
from tests.support.workstation import serving, takings

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"


def test_a_port_in_use_is_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(NightcastError, match="--port"):
        run_server(None, "127.0.0.1", taken.getsockname()[1])


def test_a_job_file_that_was_named_must_exist(tmp_path):
    with pytest.raises(NightcastError, match="no job file"):
        run_server(tmp_path / "typo.toml", "127.0.0.1", 0)


def test_an_open_address_is_refused_before_any_socket_is_made(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("a socket was made"))
    with pytest.raises(NightcastError, match="NIGHTCAST_TOKEN"):
        run_server(None, "0.0.0.0", 0)


def test_the_manual_lists_every_route(bare):
    text = MANUAL.read_text().replace("{id}", "{upload_id}")
    routes = bare.get("/openapi.json").json()["paths"]
    assert [path for path in routes for verb in routes[path] if f"`{verb.upper()} {path}" not in text] == []


@pytest.mark.slow
def test_the_manuals_examples_run(config):
    folder = config.parent
    takings(["Harbour"]).to_csv(folder / "sales.csv", index=False)
    with serving(folder) as address:
        text, printed = MANUAL.read_text().replace("http://127.0.0.1:8600", address), ""
        for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
            if address in code:
                program = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
                printed += subprocess.check_output([*program, code], cwd=folder, text=True)
    assert '"origin":"2024-02-28"' in printed
    assert 'nightcast_live_skill_ratio{forecast_job="shops"}' in printed
    assert "2024-03-07" in printed
    assert len((folder / "latest.csv").read_text().splitlines()) == 1 + 5 * 7
    assert len((folder / "forecast.csv").read_text().splitlines()) == 1 + 14


@pytest.mark.slow
def test_the_token_comes_from_the_environment(tmp_path):
    token = "0123456789abcdef"
    with serving(tmp_path, os.environ | {"NIGHTCAST_TOKEN": token}) as address:
        assert httpx.get(f"{address}/api/health").status_code == 401
        assert httpx.get(f"{address}/api/health", headers={"Authorization": f"Bearer {token}"}).is_success
