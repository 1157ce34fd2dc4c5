"""Runs a command, measuring its wall time and the peak memory of all its processes together."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.datasets import ROOT

GIGABYTE = 1e9
SAMPLE_SECONDS = 0.02
SAMPLES_PER_LISTING = 10  # listing child processes costs far more than reading their memory
TIMEOUT_SECONDS = 3600
# These would send a benchmark's runs to the user's real servers.
SERVER_VARIABLES = ("PREFECT_", "MLFLOW_", "NIGHTCAST_")


class RunFailedError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(SERVER_VARIABLES)}


def measure(
    command: Sequence[str | Path],
    variables: Mapping[str, str] | None = None,
    cap_gigabytes: float = float("inf"),
    exits: Sequence[int] = (0,),
) -> Cost:
    """Past the cap on resident memory, the command is killed and counts as failed."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=ROOT, env=environment() | dict(variables or {}), stdout=output, stderr=output
        )
        watch = _Watch(child.pid, cap_gigabytes)
        watch.start()
        status = child.wait()
        seconds = time.perf_counter() - started
        watch.finished.set()
        watch.join()
        output.seek(0)
        text = output.read()
    if status not in exits or (status and "Traceback" in text):
        raise RunFailedError(watch.verdict or f"exit status {status}\n{text[-2000:].strip()}")
    return Cost(seconds, watch.peak)


def least(costs: Sequence[Cost]) -> Cost:
    """Noise only ever adds time."""
    return min(costs, key=lambda cost: cost.seconds)


class _Watch(threading.Thread):
    def __init__(self, pid: int, cap: float) -> None:
        super().__init__(daemon=True)
        self.root, self.cap = psutil.Process(pid), cap
        self.finished = threading.Event()
        self.peak = 0.0
        self.verdict = ""

    def run(self) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.finished.is_set():
            with suppress(psutil.Error):
                family = [self.root, *self.root.children(recursive=True)]
                for _ in range(SAMPLES_PER_LISTING):
                    self.peak = max(self.peak, sum(member.memory_info().rss for member in family) / GIGABYTE)
                    if self.finished.wait(SAMPLE_SECONDS):
                        return
                if self.peak > self.cap:
                    self._kill(family, f"killed past the cap of {self.cap:g} GB")
                elif time.monotonic() > deadline:
                    self._kill(family, f"killed after {TIMEOUT_SECONDS} s")
            self.finished.wait(SAMPLE_SECONDS)

    def _kill(self, family: list[psutil.Process], verdict: str) -> None:
        self.verdict = verdict
        for member in family:
            with suppress(psutil.Error):
                member.kill()
