"""How much the server takes on. Past a limit it refuses at once."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import HTTPException, Request

MEGABYTE = 1 << 20
REQUEST_BYTES = MEGABYTE
HISTORY_BYTES = 64 * MEGABYTE
UPLOAD_BYTES = 200 * MEGABYTE

FORECASTS_AT_ONCE = 4
UPLOADS_AT_ONCE = 2
UPLOADS_KEPT = 20
UPLOAD_KEPT_SECONDS = 24 * 3600
WORK_SECONDS = 1800
SILENCE_SECONDS = 30


def busy(work: str) -> HTTPException:
    return HTTPException(
        429, f"The server is busy with other {work}. Try again shortly.", {"Retry-After": "5"}
    )


async def body_chunks(request: Request) -> AsyncIterator[bytes]:
    """The request's body. A sender that falls silent must not keep its place for ever."""
    chunks = request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks, b""), SILENCE_SECONDS):
            yield chunk
    except TimeoutError:
        raise HTTPException(408, f"Nothing arrived for {SILENCE_SECONDS} seconds. Send it again.") from None
