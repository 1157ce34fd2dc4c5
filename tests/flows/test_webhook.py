import pytest

from flows.webhook import (
    MOST_CHARACTERS,
    WEBHOOK_VARIABLE,
    AlertError,
    digest,
    notification_block,
    send_alert,
)
from nncore.errors import SettingsError
from tests.support.receiver import SECRET


@pytest.mark.parametrize(
    "ending", ["", "/", "/a@b/c:d", "/a%2Fb", "?sig=a%2Bb%3D&sp=%2Frun&Format=x", "?token=a+b&verify=no"]
)
def test_the_alert_is_posted_to_the_url_as_written(receiver, monkeypatch, ending):
    monkeypatch.setenv(WEBHOOK_VARIABLE, receiver.url + ending)
    send_alert("subject", "M&M.NS is stale; see postgresql://ops:hunter2@db/sales")
    assert receiver.paths == [f"/hooks/{SECRET}{ending}"]
    assert receiver.texts == ["M&M.NS is stale; see postgresql://db/sales"]


def test_a_refusal_is_an_error_that_keeps_the_url_secret(receiver, monkeypatch, caplog, capfd):
    monkeypatch.setenv(WEBHOOK_VARIABLE, receiver.url)
    receiver.status = 403
    with caplog.at_level("DEBUG", "prefect"), pytest.raises(AlertError) as refusal:
        send_alert("subject", "body")
    assert SECRET not in str(refusal.value) + caplog.text + "".join(capfd.readouterr())


@pytest.mark.parametrize("url", ["", SECRET, f"htps://127.0.0.1/{SECRET}", f"http:///{SECRET}", "http://[x"])
def test_what_is_no_url_is_refused_without_being_quoted(monkeypatch, caplog, url):
    monkeypatch.setenv(WEBHOOK_VARIABLE, url)
    with pytest.raises(SettingsError, match=WEBHOOK_VARIABLE) as refusal:
        notification_block()
    assert SECRET not in str(refusal.value) + caplog.text


def test_a_digest_of_many_jobs_fits_a_chat_message():
    text = digest([f"job{number}: " + "x" * 900 for number in range(500)])
    assert len(text) <= MOST_CHARACTERS and "job4: " in text and "And 495 more" in text
