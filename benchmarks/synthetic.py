"""Seeded closes of any size, and a job that reads them from a file."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.signal import lfilter

from benchmarks.datasets import Case

NIGHTCAST = Path(sys.executable).with_name("nightcast")
JOB = "bench"
LAST_DAY = "2025-12-19"


def closes(count: int, days: int) -> Case:
    """Weekday closes with a common factor, heavy tails and slowly changing volatility."""
    random = np.random.default_rng(0)
    volatility = 0.012 * np.exp(lfilter([0.08], [1, -0.98], random.standard_normal((count, days))))
    shocks = 0.5 * random.standard_normal(days) + 0.7 * random.standard_t(5, (count, days))
    prices = 1000 * np.exp(np.cumsum(volatility * shocks, axis=1))
    dates = pd.bdate_range(end=LAST_DAY, periods=days).as_unit("ns")
    names = pd.Series([f"S{number:04d}" for number in range(count)]).repeat(days).reset_index(drop=True)
    table = pd.DataFrame({"series": names, "date": np.tile(dates, count), "value": prices.ravel().round(4)})
    return Case(f"synthetic-{count}x{days}", table, dates[-1], 1)


@dataclass(frozen=True)
class FileJob:
    """A folder with a long CSV file and a job file that names it. Its state lands beside them."""

    folder: Path
    case: Case

    @property
    def file(self) -> Path:
        return self.folder / "closes.csv"

    @property
    def config(self) -> Path:
        return self.folder / "nightcast.toml"

    def day(self, days_back: int = 0) -> str:
        return str(self.case.days[-1 - days_back].date())

    def write(self, days_back: int = 0) -> "FileJob":
        """The file as it stood so many days before the last."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config.write_text(f'[jobs.{JOB}]\nsource = {{ type = "file", path = "{self.file.name}" }}\n')
        history = self.case.history(self.case.days[-1 - days_back])
        schema = pa.schema({"series": pa.string(), "date": pa.date32(), "value": pa.float64()})
        plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(history).cast(schema), self.file, plain)
        return self

    def command(self, *words: str) -> list[str | Path]:
        return [NIGHTCAST, *words, "--config", self.config]

    def night(self, days_back: int = 0) -> list[str | Path]:
        """Brings the file up to that day, and returns the command for the night after it."""
        return self.write(days_back).command("run", "--as-of", self.day(days_back))

    def replay(self, nights: int) -> list[str | Path]:
        return self.command("replay", JOB, "--from", self.day(nights - 1), "--to", self.day())
