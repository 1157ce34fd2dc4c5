import re
from html import unescape

import pandas as pd
import pytest

from nightcast.web.listing import list_series, page_of
from nncore.monitoring import LiveScores
from storage.status import JobStatus
from tests.support.workstation import MARKUP, NAMES


def listed(client, **query):
    text = client.get("/jobs/shops", params=query).text
    return {
        unescape(name): unescape(url) for url, name in re.findall(r'"row"><a href="(.*?)">(.*?)</a>', text)
    }


def test_the_overview_shows_how_the_job_stands(client):
    text = client.get("/").text
    for words in (
        "Needs attention",
        "Partial",
        "2024-02-28",
        "Version 3",
        "Pop-up",
        "Live skill",
    ):
        assert words in text


def test_every_series_has_a_page_on_which_its_name_is_text(client):
    links = listed(client)
    assert set(links) == {*NAMES, "Pop-up"}
    for name, url in links.items():
        text = client.get(url).text
        assert unescape(re.search("<h1>(.*)</h1>", text)[1]) == name
        assert MARKUP not in text
        assert text.count('class="chart"') == (0 if name == "Pop-up" else 2)


def test_search_and_sort(client):
    assert next(iter(listed(client))) == "Pop-up"
    assert list(listed(client, search=" HARB ")) == ["Harbour"]
    assert list(listed(client, sort="q50")) == [*NAMES, "Pop-up"]
    assert list(listed(client, sort="q50", descending=True)) == [*NAMES[::-1], "Pop-up"]
    text = client.get("/jobs/shops", params={"search": f'"{MARKUP}(['}).text
    assert "No series matches" in text
    assert MARKUP not in text


def test_5000_series_are_paged_after_sorting():
    names = [f"s{number:04d}" for number in range(5000)]
    latest = pd.DataFrame({"series": names, "step": 1, "date": pd.Timestamp("2024-01-01")})
    latest[["q10", "q50", "q90", "p_up"]] = 0.5
    live = {name: LiveScores(9, -number, 0.8, 0.9, number == 4321) for number, name in enumerate(names)}
    status = JobStatus("big", "completed", "", {}, live_by_series=live)
    assert list_series(latest, status, "", "attention", False)[0]["series"] == "s4321"
    rows = list_series(latest, status, "", "skill", False)
    assert [row["series"] for row in page_of(rows, 2).rows] == names[::-1][50:100]
    assert (page_of(rows, 999).number, page_of(rows, -1).number) == (100, 1)


def test_links_to_the_services_hold_no_credentials(client, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", "http://ops:hunter2@127.0.0.1:4200/api")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "https://ops:hunter@2@127.0.0.1:5000/")
    text = client.get("/").text
    assert re.findall('href="(http.*?)"', text) == ["http://127.0.0.1:4200", "https://127.0.0.1:5000"]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "postgresql://ops:hunter2@127.0.0.1/mlflow")
    assert "hunter" not in client.get("/").text


def test_the_report_is_served_apart_from_the_server(client):
    reply = client.get("/jobs/shops/report")
    assert reply.headers["Content-Security-Policy"].startswith("sandbox allow-scripts;")
    assert "<h1>shops</h1>" in reply.text


def test_the_job_file_may_appear_break_and_mend_while_serving(bare, tmp_path):
    config = tmp_path / "nightcast.toml"
    assert "nightcast init" in bare.get("/").text
    config.write_text("[jobs.new\n")
    reply = bare.get("/")
    assert (reply.status_code, "nightcast.toml" in reply.text) == (503, True)
    assert bare.get("/uploads").status_code == 200
    config.write_text('[jobs.new]\nsource = { type = "file", path = "x.csv" }\n')
    assert all("<code>nightcast run</code>" in bare.get(path).text for path in ("/", "/jobs/new"))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/nope", 404),
        ("/jobs/shops/series?name=nope", 404),
        ("/jobs/shops?page=x", 422),
        ("/uploads/gone", 404),
    ],
)
def test_a_wrong_address_gets_a_page_with_a_way_on(client, path, code):
    reply = client.get(path)
    assert reply.status_code == code
    assert 'href="/uploads"' in reply.text


def test_the_reference_lists_every_route_and_loads_nothing_from_elsewhere(bare):
    text = bare.get("/docs").text
    assert all(path in text for path in bare.get("/openapi.json").json()["paths"])
    assert "://" not in text
