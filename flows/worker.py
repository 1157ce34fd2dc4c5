"""Prefect's process worker. Its runs inherit this environment, so call `configure_services` first."""

import asyncio
import os
import signal
from contextlib import suppress
from pathlib import Path


def work(pool: str, limit: int) -> None:
    """Until SIGINT or SIGTERM."""
    from prefect.workers.process import ProcessWorker

    if home := os.environ.get("NIGHTCAST_HOME"):  # each run starts in a temporary folder
        os.environ["NIGHTCAST_HOME"] = str(Path(home).expanduser().absolute())

    async def until_stopped() -> None:
        polling = asyncio.create_task(ProcessWorker(pool, limit=limit).start())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, polling.cancel)
        with suppress(asyncio.CancelledError):
            await polling

    asyncio.run(until_stopped())
