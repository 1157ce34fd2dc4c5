import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient, WebSocketDenialResponse

from nightcast.up.guard import ServiceGuard

OWN = "http://127.0.0.1:4200"


@pytest.fixture
def client():
    async def greet(websocket):
        await websocket.accept()
        await websocket.send_text("hello")
        await websocket.close()

    routes = [
        WebSocketRoute("/api/events", greet),
        Route("/{path:path}", lambda _: PlainTextResponse("done"), methods=["GET", "POST"]),
    ]
    with TestClient(ServiceGuard(Starlette(routes=routes), token=None), base_url=OWN) as client:
        yield client


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("POST", "/api/deployments", {}, 200),
        ("POST", "/api/deployments", {"Origin": OWN}, 200),
        ("GET", "/runs", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", "/api/deployments", {"Origin": "https://other.example"}, 403),
        ("POST", "/api/deployments", {"Origin": "http://127.0.0.1:3000"}, 403),
        ("GET", "/api/health", {"Host": "other.example:4200"}, 403),
        ("GET", "/runs", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_only_programs_the_ui_itself_and_links_get_through(client, method, path, headers, status):
    assert client.request(method, path, headers=headers).status_code == status


def test_a_websocket_opens_only_for_the_ui_itself(client):
    address = "ws://127.0.0.1:4200/api/events"
    with client.websocket_connect(address, headers={"Origin": OWN}) as websocket:
        assert websocket.receive_text() == "hello"
    other = {"Origin": "https://other.example"}
    with pytest.raises(WebSocketDenialResponse), client.websocket_connect(address, headers=other):
        pass
