"""Alerts of `nightcast run`, which no server's automations watch."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flows.environment import configure_services
from flows.webhook import digest, has_webhook, send_alert
from nncore.errors import NightcastError
from storage.home import state_home


@contextmanager
def alerting(config: Path) -> Iterator[list[str]]:
    """Send one alert with the lines that the block adds to the list, or with what stopped it."""
    lines: list[str] = []
    if not has_webhook():
        yield lines
        return
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield lines
    except Exception as error:
        lines.append(f"The run of {config.absolute()} failed: {error}")
        raise
    except SystemExit:
        lines.append(f"The run of {config.absolute()} crashed: it was told to stop before it had finished.")
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
        if lines:
            try:
                configure_services(state_home(config))
                send_alert("the night needs attention", digest(lines))
            except (NightcastError, OSError) as error:  # the exit status stays the night's own
                print(f"Warning: no alert was sent. {error}", file=sys.stderr)
