"""Yahoo's replies, served to the real yfinance client without a socket. Import the `yahoo` fixture."""

import json
from collections import Counter
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
import requests

NOT_FOUND = {
    "chart": {
        "result": None,
        "error": {"code": "Not Found", "description": "No data found, symbol may be delisted"},
    }
}
RATE_LIMITED = (429, "Too Many Requests")
SERVER_ERROR = (500, "<html>Internal Server Error</html>")


def random_closes(days=300, end="2024-06-28", seed=0, last=100.0):
    walk = np.exp(np.random.default_rng(seed).normal(0, 0.01, days).cumsum())
    return pd.Series(walk / walk[-1] * last, pd.bdate_range(end=end, periods=days)).round(4)


def chart(
    closes,
    adjusted=None,
    volume=1000,
    dividends=None,
    splits=None,
    zone="America/New_York",
    instrument="EQUITY",
    hours=("09:30:00", "16:00:00"),
    quote=None,
):
    """A chart reply for a Series of closes. `dividends` and `splits` map a date to an amount or ratio."""

    def stamps(days, time=hours[0]):
        local = (pd.DatetimeIndex(days) + pd.Timedelta(time)).tz_localize(zone)
        return local.as_unit("s").asi8.tolist()

    def numbers(values):
        return [None if value != value else value for value in np.broadcast_to(values, len(closes)).tolist()]

    def events(by_day, describe):
        pairs = zip(stamps(list(by_day)), by_day.values(), strict=True)
        return {str(stamp): {"date": stamp, **describe(float(amount))} for stamp, amount in pairs}

    opens, ends = stamps(closes.index[-1:])[0], stamps(closes.index[-1:], hours[1])[0]
    session = {"timezone": "", "gmtoffset": 0, "start": opens, "end": ends}
    prices = dict.fromkeys(("open", "high", "low", "close"), numbers(closes))
    result = {
        "meta": {
            "currency": "USD",
            "instrumentType": instrument,
            "exchangeTimezoneName": zone,
            "validRanges": ["1d", "max"],
            "regularMarketPrice": float(quote) if quote else numbers(closes)[-1],
            "regularMarketTime": ends,
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), session),
        },
        "timestamp": stamps(closes.index),
        "indicators": {
            "quote": [prices | {"volume": numbers(volume)}],
            "adjclose": [{"adjclose": numbers(closes if adjusted is None else adjusted)}],
        },
        "events": {},
    }
    if dividends:
        result["events"]["dividends"] = events(dividends, lambda amount: {"amount": amount})
    if splits:
        result["events"]["splits"] = events(
            splits, lambda ratio: {"numerator": ratio, "denominator": 1, "splitRatio": f"{ratio}:1"}
        )
    return {"chart": {"result": [result], "error": None}}


class FakeYahoo(requests.adapters.BaseAdapter):
    """`fault(symbol)` may return a (status, body) to send instead, or raise. Time passes only in `sleep`."""

    def __init__(self):
        self.replies = {}
        self.fault = lambda symbol: None
        self.requests = Counter()
        self.time = 0.0
        self.sleeps = []
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.mount("https://", self)
        self.session.mount("http://", self)

    def list(self, symbol, closes, **details):
        self.replies[symbol] = (200, json.dumps(chart(closes, **details)))

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.time += seconds

    def send(self, request, **options):
        response = requests.Response()
        response.status_code, body = self._answer(urlsplit(request.url))
        response._content = (body if isinstance(body, str) else json.dumps(body)).encode()
        response.url, response.request, response.encoding = request.url, request, "utf-8"
        return response

    def close(self):
        pass

    def _answer(self, url):
        if url.hostname == "fc.yahoo.com":
            self.session.cookies.set("A3", "cookie", domain=".yahoo.com", expires=4_000_000_000)
            return 404, ""
        if url.path.endswith("/getcrumb"):
            return 200, "crumb"
        if "/chart/" not in url.path:
            return 200, {"quoteResponse": {"result": []}} if parse_qs(url.query) else "<html></html>"
        symbol = unquote(url.path.rpartition("/")[2])
        self.requests[symbol] += 1
        return self.fault(symbol) or self.replies.get(symbol, (404, NOT_FOUND))


@pytest.fixture
def yahoo(monkeypatch):
    """Sends every fetch in this process to a FakeYahoo, and fails the test if a real client is used."""
    import curl_cffi.requests
    from yfinance.data import YfData

    from storage.yahoo import client

    fake = FakeYahoo()
    monkeypatch.setattr(curl_cffi.requests.Session, "request", lambda *a, **k: pytest.fail("real client"))
    monkeypatch.setattr(
        client, "default_client", client.YahooClient(fake.session, fake.sleep, lambda: fake.time)
    )
    # The session is process-wide and outlives the test, so later code cannot reach a real one either.
    YfData(session=fake.session)
    return fake
