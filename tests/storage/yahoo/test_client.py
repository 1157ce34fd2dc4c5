from collections import Counter
from datetime import date

import numpy as np
import pytest
import requests

from nncore.errors import DataError
from storage.yahoo import client
from storage.yahoo.client import Failure, Reply
from tests.support.fake_yahoo import NOT_FOUND, RATE_LIMITED, SERVER_ERROR, random_closes
from tests.support.fake_yahoo import yahoo as yahoo
from tests.support.jobs import fetch_symbols, values_of

CLOSES = random_closes(5)
JSON_ERROR = (500, {"chart": {"result": None, "error": {"code": "Internal", "description": "Try later"}}})


def download(folder, *symbols):
    return dict(client.default_client.download(symbols, date(2000, 1, 1), folder))


def hang_up(symbol):
    raise requests.ConnectionError("dropped")


FAULTS = [
    (lambda symbol: RATE_LIMITED, Failure.RATE_LIMIT),
    (lambda symbol: SERVER_ERROR, Failure.OUTAGE),
    (lambda symbol: JSON_ERROR, Failure.OUTAGE),
    (lambda symbol: (200, "Will be right back"), Failure.OUTAGE),
    (lambda symbol: (404, "<html>blocked</html>"), Failure.OUTAGE),
    (lambda symbol: (200, '{"chart": {"resu'), Failure.OUTAGE),
    (hang_up, Failure.OUTAGE),
    (lambda symbol: (404, NOT_FOUND), Failure.UNKNOWN),
]


@pytest.mark.parametrize("seen_before", [False, True])
@pytest.mark.parametrize(("fault", "expected"), FAULTS)
def test_failures_are_told_apart(yahoo, tmp_path, fault, expected, seen_before):
    yahoo.list("A", CLOSES)
    if seen_before:
        download(tmp_path, "A")
    yahoo.fault = fault
    assert download(tmp_path, "A") == {"A": expected}


@pytest.mark.parametrize("fault", [fault for fault, _ in FAULTS])
def test_a_retry_really_asks_again(yahoo, tmp_path, fault):
    yahoo.list("A", CLOSES)
    yahoo.fault = lambda symbol: fault(symbol) if yahoo.time < 1 else None
    assert isinstance(download(tmp_path, "A")["A"], Reply)


def test_waits_grow_and_requests_are_paced(yahoo, tmp_path):
    for symbol in "ABC":
        yahoo.list(symbol, CLOSES)
    download(tmp_path, *"ABC")
    assert yahoo.sleeps == [0.25, 0.25]
    yahoo.fault = lambda symbol: RATE_LIMITED
    download(tmp_path, "A")
    assert yahoo.sleeps[-4:] == [5, 20, 60, 180]


def test_an_outage_is_not_asked_about_every_symbol(yahoo, tmp_path):
    yahoo.fault = lambda symbol: SERVER_ERROR
    results = download(tmp_path, *(f"S{n}" for n in range(500)))
    assert Counter(results.values()) == {Failure.OUTAGE: 500}
    assert len(yahoo.requests) <= 20
    assert (first_job := yahoo.time) < 60
    assert download(tmp_path, "NEXT") == {"NEXT": Failure.OUTAGE}
    assert yahoo.time - first_job < 3


def test_broken_symbols_do_not_starve_the_rest(yahoo, tmp_path):
    yahoo.list("GOOD", CLOSES)
    yahoo.fault = lambda symbol: SERVER_ERROR if symbol.startswith("S") else None
    results = download(tmp_path, *(f"S{n}" for n in range(7)), "TYPO", "GOOD")
    assert isinstance(results["GOOD"], Reply)
    assert (results["S0"], results["TYPO"]) == (Failure.OUTAGE, Failure.UNKNOWN)


@pytest.mark.parametrize("count", [25, pytest.param(500, marks=pytest.mark.slow)])
def test_all_symbols_arrive_with_a_fifth_of_requests_refused(yahoo, tmp_path, count):
    symbols = [f"S{n}" for n in range(count)]
    yahoo.list("S0", CLOSES)
    yahoo.replies = dict.fromkeys(symbols, yahoo.replies["S0"])
    random = np.random.default_rng(0)
    yahoo.fault = lambda symbol: RATE_LIMITED if random.random() < 0.2 else None
    fetched = fetch_symbols(tmp_path, *symbols, "TYPO")
    assert set(fetched.data.names) == set(symbols)
    assert list(fetched.problems) == ["TYPO"]


def test_a_quota_is_waited_out(yahoo, tmp_path):
    symbols = [f"S{n}" for n in range(30)]
    for symbol in symbols:
        yahoo.list(symbol, CLOSES)
    by_minute = Counter()

    def twenty_a_minute(symbol):
        by_minute[yahoo.time // 60] += 1
        return RATE_LIMITED if by_minute[yahoo.time // 60] > 20 else None

    yahoo.fault = twenty_a_minute
    assert [type(reply) for reply in download(tmp_path, *symbols).values()] == [Reply] * 30


def test_stored_history_serves_while_yahoo_is_down(yahoo, tmp_path):
    yahoo.list("A", CLOSES)
    before = fetch_symbols(tmp_path, "A")
    yahoo.fault = hang_up
    during = fetch_symbols(tmp_path, "A", "NEW")
    assert during.revision == before.revision
    assert values_of(during, "A").tolist() == CLOSES.tolist()
    assert during.data.calendars == before.data.calendars != {}
    assert "outage" in during.problems["NEW"]
    assert "stored history is kept" in during.problems["A"]


def test_nothing_available_is_an_error_with_the_reason(yahoo, tmp_path):
    with pytest.raises(DataError, match=r"'test'.*TYPO: Yahoo does not know"):
        fetch_symbols(tmp_path, "TYPO")


@pytest.mark.parametrize("name", ["tkr-tz.db", "cookies.db"])
def test_caches_lie_in_the_state_folder_and_survive_damage(yahoo, tmp_path, name):
    yahoo.list("A", CLOSES)
    client.YfData()._cookie = client.YfData()._crumb = None
    fetch_symbols(tmp_path, "A")
    client._open_caches(tmp_path / "elsewhere")
    (cache,) = tmp_path.glob(f"state/cache/yfinance/{name}")
    cache.write_bytes(b"not a database" * 500)
    client.YfData()._cookie = client.YfData()._crumb = None
    assert fetch_symbols(tmp_path, "A").problems == {}
