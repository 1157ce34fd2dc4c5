"""The latest-forecast route beside the empty health route, on one server: idle, then busy with an upload."""

import asyncio
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from benchmarks import synthetic
from benchmarks.plan import YEAR, Plan
from benchmarks.processes import RunFailedError, environment, measure
from benchmarks.results import Row, at_least
from benchmarks.synthetic import JOB, FileJob

CONNECTIONS = 4
ROUNDS = 3
HEALTH, LATEST = "/api/health", f"/api/jobs/{JOB}/latest"


def web(plan: Plan) -> Iterator[Row]:
    count, requests = plan.size(20, 2), plan.size(750, 20)
    job = FileJob(plan.scratch / "web", synthetic.closes(count, 3 * YEAR))
    large = FileJob(plan.scratch / "upload", synthetic.closes(plan.size(500, 2), 10 * YEAR)).write()
    measure(job.night())
    with _serving(job) as port:
        rounds = [[_rate(port, route, requests) for route in (HEALTH, LATEST)] for _ in range(ROUNDS)]
        health, idle = map(max, zip(*rounds, strict=True))
        with _forecasting(port, large.file.read_bytes()):
            busy = _rate(port, LATEST, requests)
    for when, rate in (("", idle), (" during an upload", busy)):
        work = f"Latest forecasts of {count} series{when}, rate over idle health's"
        detail = f"{rate:,.0f} requests/s beside {health:,.0f}, {CONNECTIONS} connections"
        yield Row(work, rate / health, at_least(0.5), None, detail)


@contextmanager
def _serving(job: FileJob) -> Iterator[int]:
    command = job.command("serve", "--port", "0")
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as server:
        try:
            announced = server.stdout and re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())
            if not announced:
                raise RunFailedError("`nightcast serve` announced no port")
            yield int(announced[1])
        finally:
            server.terminate()


@contextmanager
def _forecasting(port: int, file: bytes) -> Iterator[None]:
    """The server trains on `file` throughout the block."""
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as server:
        upload = server.post("/api/uploads?name=closes.csv", content=file).raise_for_status().json()
        address = f"/api/uploads/{upload['id']}"
        while upload["stage"] == "reading" and not upload["error"]:
            time.sleep(0.1)
            upload = server.get(address).json()
        server.post(f"{address}/forecast", json={"horizon": 20}).raise_for_status()
        yield
        upload = server.get(address).json()
        if upload["error"] or upload["stage"] != "forecasting":
            raise RunFailedError(upload["error"] or "The upload was done before the measurement was")


def _rate(port: int, route: str, requests: int) -> float:
    """Requests a second. An HTTP library costs as much as the server does, and would level the routes."""

    async def call() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for _ in range(requests):
            writer.write(f"GET {route} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.match(rb"HTTP/1.1 200 .*content-length: (\d+)", head, re.DOTALL)
            if not length:
                raise RunFailedError(f"{route} answered {head!r}")
            await reader.readexactly(int(length[1]))
        writer.close()

    async def call_together() -> None:
        await asyncio.gather(*(call() for _ in range(CONNECTIONS)))

    started = time.perf_counter()
    asyncio.run(call_together())
    return CONNECTIONS * requests / (time.perf_counter() - started)
