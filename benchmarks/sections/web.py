"""The latest-forecast route beside the empty health route, on one server."""

import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from benchmarks import synthetic
from benchmarks.plan import YEAR, Plan
from benchmarks.processes import RunFailedError, environment, measure
from benchmarks.results import Row, at_least
from benchmarks.synthetic import JOB, FileJob

CONNECTIONS = 4
ROUTES = ("/api/health", f"/api/jobs/{JOB}/latest")


def web(plan: Plan) -> Iterator[Row]:
    count, requests = plan.size(20, 2), plan.size(750, 20)
    job = FileJob(plan.scratch / "web", synthetic.closes(count, 3 * YEAR))
    measure(job.night())
    with _serving(job) as port:
        rounds = [[_requests_per_second(port, route, requests) for route in ROUTES] for _ in range(3)]
    health, latest = map(max, zip(*rounds, strict=True))
    detail = f"{latest:,.0f} requests/s beside {health:,.0f}, {CONNECTIONS} connections"
    yield Row(
        f"Latest forecasts of {count} series, rate over health's",
        latest / health,
        at_least(0.5),
        None,
        detail,
    )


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


def _requests_per_second(port: int, route: str, requests: int) -> float:
    def call(_: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            for _ in range(requests):
                connection.request("GET", route)
                reply = connection.getresponse()
                body = reply.read()
                if reply.status != 200:
                    raise RunFailedError(f"{route} answered {reply.status}: {body[:200]!r}")

    started = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(call, range(CONNECTIONS)))
    return CONNECTIONS * requests / (time.perf_counter() - started)
