"""`python -m benchmarks.worker MODULE:FUNCTION FOLDER REPEATS`: one contestant on the case saved in a folder.

The function returns a forecast table, or a dict of its own timings. Its module's import is not timed.
Of several repeats the quickest counts, which leaves out lazy imports too.
"""

import json
import pkgutil
import sys
import time
from pathlib import Path

import pandas as pd

from benchmarks.datasets import Case


def save_case(case: Case, folder: Path) -> None:
    """As Parquet and JSON, because the two environments hold different versions of pandas."""
    case.series.to_parquet(folder / "series.parquet")
    if case.drivers is not None:
        case.drivers.to_parquet(folder / "drivers.parquet")
    (folder / "case.json").write_text(
        json.dumps([case.name, str(case.train_until), case.horizon, case.refit])
    )


def load_case(folder: Path) -> Case:
    name, train_until, horizon, refit = json.loads((folder / "case.json").read_text())
    drivers = pd.read_parquet(path) if (path := folder / "drivers.parquet").exists() else None
    return Case(
        name, pd.read_parquet(folder / "series.parquet"), pd.Timestamp(train_until), horizon, refit, drivers
    )


def main(target: str, folder: Path, repeats: int) -> None:
    work, case = pkgutil.resolve_name(target), load_case(folder)
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work(case)
        timings.append(
            {"seconds": time.perf_counter() - started} | (result if isinstance(result, dict) else {})
        )
    if isinstance(result, pd.DataFrame):
        result.to_parquet(folder / "forecast.parquet")
    (folder / "timings.json").write_text(pd.DataFrame(timings).min().to_json())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
