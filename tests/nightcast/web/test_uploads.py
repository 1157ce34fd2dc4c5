import asyncio
import io
import os
import time

import httpx
import pandas as pd
import pytest

from nightcast import Forecaster
from nightcast.web import limits
from nightcast.web.app import create_app
from nightcast.web.upload_folder import Upload, UploadFolder
from nncore.table import QUANTILE_COLUMNS
from tests.support.workstation import finished, takings

AMBIGUOUS = "date,sales\n01/02/2024,1\n02/03/2024,2\n05/04/2024,3\n"


@pytest.fixture
def root(tmp_path):
    return tmp_path / ".nightcast" / "uploads"


def send(client, content, name="sales.csv"):
    return client.post("/api/uploads", params={"name": name}, content=content)


def planted(root, number, age=0, **fields):
    folder = UploadFolder(root / f"{number:032x}")
    folder.write(Upload(id=folder.path.name, name="old.csv", **fields))
    os.utime(folder.path, (time.time() - age,) * 2)
    return folder.path.name


def test_an_upload_gives_the_python_apis_forecast(bare, root):
    history = takings(["Harbour", "Main Street"])
    upload = finished(bare, send(bare, history.to_csv(index=False), "../../my sales.csv").json())
    address = f"/api/uploads/{upload['id']}"
    assert (upload["stage"], upload["name"], upload["series"][0]["count"]) == ("read", "my sales.csv", 425)
    assert bare.get(f"{address}/forecast.csv").status_code == 409
    assert "horizon is 0" in bare.post(f"{address}/forecast", json={"horizon": 0}).json()["detail"]

    started = bare.post(f"{address}/forecast", json={"horizon": 3}).json()
    assert bare.post(f"{address}/read", json={}).status_code == 409
    upload = finished(bare, started)
    assert (upload["stage"], upload["error"]) == ("done", None)
    assert len(upload["progress"]) > 2
    table = pd.read_csv(io.BytesIO(bare.get(f"{address}/forecast.csv").content))
    expected = Forecaster(horizon=3).fit(history).predict()
    assert table[QUANTILE_COLUMNS].to_numpy() == pytest.approx(
        expected[QUANTILE_COLUMNS].to_numpy(), rel=1e-5
    )
    assert upload["verdict"] in bare.get(f"/uploads/{upload['id']}/report").text

    assert bare.delete(address).status_code == 204
    assert list(root.iterdir()) == []


def test_an_ambiguous_file_asks_and_an_option_settles_it(bare, root):
    upload = finished(bare, send(bare, AMBIGUOUS).json())
    address = f"/api/uploads/{upload['id']}"
    assert 'option `date_order = "dmy"`' in upload["error"]
    assert str(root) not in upload["error"]
    assert bare.post(f"{address}/forecast", json={}).status_code == 409
    assert bare.post(f"{address}/read", json={"encoding": "runes"}).status_code == 422
    upload = finished(bare, bare.post(f"{address}/read", json={"date_order": "dmy"}).json())
    assert upload["series"][0]["last_date"] == "2024-04-05"


def test_work_past_the_limit_is_refused_until_a_place_is_free(bare):
    running = [send(bare, AMBIGUOUS).json() for _ in range(limits.UPLOADS_AT_ONCE)]
    assert send(bare, AMBIGUOUS).status_code == 429
    assert bare.get("/api/health").json() == {"status": "ok"}
    bare.delete(f"/api/uploads/{running[0]['id']}")
    assert send(bare, AMBIGUOUS).status_code == 202


def test_an_oversized_file_is_refused_and_leaves_nothing(bare, root):
    declared = {"Content-Length": str(limits.UPLOAD_BYTES + 1)}
    assert bare.post("/api/uploads?name=a.csv", content=b"x", headers=declared).status_code == 413
    assert send(bare, iter([bytes(limits.UPLOAD_BYTES + 1)])).status_code == 413
    assert list(root.iterdir()) == []


def test_a_form_upload_is_told_what_to_send(bare):
    reply = bare.post("/api/uploads?name=a.csv", files={"file": AMBIGUOUS})
    assert "--data-binary" in reply.json()["detail"]


def test_a_sender_that_falls_silent_loses_its_place(tmp_path, root, monkeypatch):
    async def stalled():
        yield b"date,value\n"
        await asyncio.sleep(60)

    monkeypatch.setattr(limits, "SILENCE_SECONDS", 0.05)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(create_app(tmp_path / "nightcast.toml")))
    reply = asyncio.run(client.post("http://127.0.0.1/api/uploads?name=a.csv", content=stalled()))
    assert reply.status_code == 408
    assert list(root.iterdir()) == []


def test_work_that_runs_too_long_is_stopped(bare, monkeypatch):
    monkeypatch.setattr(limits, "WORK_SECONDS", 0.05)
    assert "nightcast forecast" in finished(bare, send(bare, AMBIGUOUS).json())["error"]


def test_work_cut_short_by_a_restart_says_so(bare, root):
    assert "Try again" in bare.get(f"/uploads/{planted(root, 1, stage='forecasting')}").text


def test_old_and_surplus_uploads_are_cleared_away(bare, root):
    planted(root, 99, age=limits.UPLOAD_KEPT_SECONDS + 1)
    bare.app.state.uploads.tidy()
    assert list(root.iterdir()) == []
    ids = [planted(root, number, age=number) for number in range(limits.UPLOADS_KEPT + 2)]
    bare.app.state.uploads.tidy()
    assert sorted(path.name for path in root.iterdir()) == ids[:-2]
