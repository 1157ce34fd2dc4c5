"""Who may call the server: this machine or a holder of the token, and never another website."""

import base64
import hmac
import ipaddress
import os
import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nncore.errors import SettingsError

TOKEN_VARIABLE = "NIGHTCAST_TOKEN"
MIN_TOKEN_LENGTH = 16
API_PREFIXES = ("/api/", "/metrics", "/openapi.json")

_HOST_HEADER = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")
# Plotly styles its charts inline; scripts come only from this server.
_PAGE_POLICY = (
    b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_REPLY_HEADERS = {
    b"content-security-policy": _PAGE_POLICY,
    b"cross-origin-resource-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


def configured_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE) or None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_address(host: str, token: str | None) -> None:
    advice = "for example to the output of `openssl rand -hex 24`"
    if token is None and not is_loopback(host):
        raise SettingsError(f"Other machines could reach {host!r}, so set {TOKEN_VARIABLE}, {advice}.")
    if token is not None and (len(token) < MIN_TOKEN_LENGTH or not token.isascii()):
        raise SettingsError(f"Set {TOKEN_VARIABLE} to {MIN_TOKEN_LENGTH} or more ASCII characters, {advice}.")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                added = [header for header in _REPLY_HEADERS.items() if header[0] not in own]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if _from_another_site(headers) and not _opens_a_page(scope, headers):
            return JSONResponse({"detail": "Other websites may not call this server."}, 403)
        if self.token is None:
            # A website can point its own name at 127.0.0.1, but the browser still sends that name.
            host = _HOST_HEADER.fullmatch(headers.get("host", ""))
            if host is None or not is_loopback(host[1] or host[2]):
                detail = f"Use 127.0.0.1 or localhost, or set {TOKEN_VARIABLE} to serve other names."
                return JSONResponse({"detail": detail}, 403)
        elif not hmac.compare_digest(_offered_token(headers), self.token.encode()):
            detail = "Send the token as `Authorization: Bearer TOKEN`, or as the password in a browser."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="Nightcast"'})
        return None


def _from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP to another machine, browsers send only these.
    source = headers.get("origin") or headers.get("referer")
    return source is not None and source.partition("://")[2].partition("/")[0] != headers.get("host")


def _opens_a_page(scope: Scope, headers: Headers) -> bool:
    is_page = scope["method"] == "GET" and not scope["path"].startswith(API_PREFIXES)
    return is_page and "origin" not in headers and headers.get("sec-fetch-dest", "document") == "document"


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.encode() if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
