import pytest
from starlette.testclient import TestClient

from nightcast.web.app import create_app
from nightcast.web.guard import check_address
from nncore.errors import SettingsError

TOKEN = "0123456789abcdef0123"
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "forecasts.example", "localhost.example"])
def test_an_address_beyond_loopback_needs_a_token(host):
    with pytest.raises(SettingsError, match="NIGHTCAST_TOKEN"):
        check_address(host, None)
    check_address(host, TOKEN)


def test_a_short_token_is_refused():
    with pytest.raises(SettingsError, match="16 or more"):
        check_address("127.0.0.1", "secret")


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("localhost:8600", 200),
        ("[::1]:8600", 200),
        ("127.0.0.1", 200),
        ("rebound.example:8600", 403),
        ("127.0.0.1.example", 403),
        ("localhost:1@rebound.example", 403),
        ("", 403),
    ],
)
def test_without_a_token_only_loopback_names_are_served(bare, host, code):
    assert bare.get("/api/health", headers={"Host": host}).status_code == code


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "empty"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "iframe"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:4200"},
        {"Origin": "null"},
    ],
)
def test_other_websites_are_refused(bare, headers):
    for method, path in [
        ("GET", "/"),
        ("GET", "/metrics"),
        ("POST", "/api/uploads?name=a"),
        ("OPTIONS", "/"),
    ]:
        reply = bare.request(method, path, headers=headers)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("link", [LINK, {"Referer": "http://other.example/wiki"}])
def test_a_link_opens_a_page_but_calls_nothing(bare, link):
    assert bare.get("/", headers=link).status_code == 200
    assert bare.get("/api/jobs", headers=link).status_code == 403
    assert bare.post("/api/uploads?name=a", headers=link).status_code == 403


def test_a_token_guards_every_route_under_any_name(tmp_path):
    client = TestClient(create_app(tmp_path / "nightcast.toml", TOKEN), headers={"Host": "forecasts.example"})
    for path in ("/", "/api/health", "/metrics", "/openapi.json", "/static/pages.css"):
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Digest {TOKEN}", "Basic !!!=", b"Basic \xe9"):
            reply = client.get(path, headers={"Authorization": wrong})
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, 'Basic realm="Nightcast"')
        assert client.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
    assert client.get("/api/jobs", auth=("", TOKEN), headers={"Origin": "http://other.example"}).is_error
