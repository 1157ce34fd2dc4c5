"""Runs the product or a peer on a case, each in a process of its own."""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.datasets import PEERS_ENVIRONMENT, Case
from benchmarks.processes import measure
from benchmarks.worker import save_case

PEERS = {
    "AutoETS": "ets",
    "Chronos-2": "chronos2",
    "GJR-GARCH": "garch",
    "LightGBM": "boosting",
    "LightGBM quantiles": "quantile_trees",
    "MLP on levels": "mlp",
    "NHITS": "nhits",
}
SLOW_PEERS = ("NHITS", "Chronos-2")
NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Outcome:
    forecast: pd.DataFrame
    timings: dict[str, float]
    gigabytes: float

    @property
    def seconds(self) -> float:
        return self.timings["seconds"]


def run_peer(name: str, case: Case, repeats: int = 1) -> Outcome:
    return _run(PEERS_ENVIRONMENT / "bin/python", f"benchmarks.peers.{PEERS[name]}:forecast", case, repeats)


def run_product(function: str, case: Case, repeats: int = 1) -> Outcome:
    """`function` names one in `benchmarks.product`."""
    return _run(Path(sys.executable), f"benchmarks.product:{function}", case, repeats)


def _run(python: Path, target: str, case: Case, repeats: int) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_case(case, folder)
        cost = measure([python, "-m", "benchmarks.worker", target, folder, str(repeats)], NO_TELEMETRY)
        forecast = pd.read_parquet(path) if (path := folder / "forecast.parquet").exists() else pd.DataFrame()
        return Outcome(forecast, json.loads((folder / "timings.json").read_text()), cost.gigabytes)
