"""How much the server takes on. Past a limit it refuses at once."""

from fastapi import HTTPException

MEGABYTE = 1 << 20
REQUEST_BYTES = MEGABYTE
HISTORY_BYTES = 64 * MEGABYTE
UPLOAD_BYTES = 200 * MEGABYTE

FORECASTS_AT_ONCE = 4
UPLOADS_AT_ONCE = 2
UPLOADS_KEPT = 20
UPLOAD_KEPT_SECONDS = 24 * 3600
WORK_SECONDS = 1800


def busy(work: str) -> HTTPException:
    return HTTPException(
        429, f"The server is busy with other {work}. Try again shortly.", {"Retry-After": "5"}
    )
