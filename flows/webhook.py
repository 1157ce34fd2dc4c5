"""The notification block that `NIGHTCAST_WEBHOOK_URL` describes. The URL is a credential."""

import logging
import os
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from nncore.errors import NightcastError, SettingsError
from storage.credentials import redact

if TYPE_CHECKING:
    from prefect.blocks.notifications import SlackWebhook

WEBHOOK_VARIABLE = "NIGHTCAST_WEBHOOK_URL"
MOST_CHARACTERS = 1800  # Discord takes 2,000
_LINES_SHOWN = 5


class AlertError(NightcastError):
    """An alert did not arrive."""


def has_webhook() -> bool:
    return bool(os.environ.get(WEBHOOK_VARIABLE, "").strip())


def notification_block() -> "SlackWebhook":
    """Despite its name this block takes any Apprise URL. The custom webhook block would log the URL."""
    from apprise import Apprise
    from prefect.blocks.notifications import SlackWebhook
    from pydantic import SecretStr

    logging.getLogger("apprise").setLevel(logging.CRITICAL)  # it quotes a URL that it cannot read
    written = os.environ.get(WEBHOOK_VARIABLE, "").strip()
    try:
        url = written if Apprise.instantiate(written) else _as_json_post(written)
    except ValueError:
        url = ""
    if not Apprise.instantiate(url):
        raise SettingsError(f"Set {WEBHOOK_VARIABLE} to a webhook's whole URL, starting with https://.")
    return SlackWebhook(url=SecretStr(url), notify_type="warning")


def send_alert(subject: str, body: str) -> None:
    """Send from this process, with no server. Call `configure_services` first."""
    from prefect.blocks.abstract import NotificationError

    block = notification_block()
    try:
        with block.raise_on_failure():
            block.notify(redact(body)[:MOST_CHARACTERS], f"Nightcast: {subject}")
    except NotificationError:
        raise AlertError(
            f"The webhook in {WEBHOOK_VARIABLE} cannot be reached, or refused the alert."
        ) from None


def digest(lines: list[str]) -> str:
    """One message for any number of jobs."""
    shown = lines[:_LINES_SHOWN]
    more = [f"And {len(lines) - len(shown):,} more; see `nightcast status`."] if shown != lines else []
    return "\n".join([line[: (MOST_CHARACTERS - 100) // len(shown)] for line in shown] + more)


def _as_json_post(url: str) -> str:
    """Apprise's spelling of a POST to `url` with the body under `text`, where most chat servers look."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError
    query = [(f"-{key}", value) for key, value in parse_qsl(parts.query, keep_blank_values=True)]
    options = urlencode([*query, (":message", "text")], safe=":", quote_via=quote)
    return f"{parts.scheme.replace('http', 'json')}://{parts.netloc}{parts.path}?{options}"
