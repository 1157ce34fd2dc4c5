"""Templates as responses."""

import re
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import HTTPException
from fastapi.responses import FileResponse, HTMLResponse
from markupsafe import Markup, escape

from tasks.report import markup

# A report brings its own scripts, so it runs as it does in MLflow: cut off from this server.
_REPORT_POLICY = {"Content-Security-Policy": "sandbox allow-scripts; frame-ancestors 'none'"}


def page(template: str, code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(charts=markup.Charts(), **values), code)


def report_page(path: Path) -> FileResponse:
    if not path.exists():
        raise HTTPException(404, "There is no report yet: it is written with the forecast.")
    return FileResponse(path, media_type="text/html", headers=_REPORT_POLICY)


def url(*parts: str, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return "/" + "/".join(quote(part, safe="") for part in parts) + (f"?{given}" if given else "")


def ago(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    count, unit = (minutes, "minute") if minutes < 60 else (minutes // 60, "hour")
    return f"{markup.counted(count, unit)} ago" if minutes < 48 * 60 else f"{minutes // 1440:,} days ago"


def days_old(day: date) -> str:
    days = (date.today() - day).days
    return "up to date" if days < 1 else f"{markup.counted(days, 'day')} old"


def prose(message: str) -> Markup:
    """A message with its `commands` set as code."""
    parts = map(escape, re.split("`([^`]+)`", message))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in enumerate(parts))


_templates = markup.environment(Path(__file__).with_name("templates"))
_templates.globals.update(url=url)
_templates.filters.update(ago=ago, days_old=days_old, prose=prose)
