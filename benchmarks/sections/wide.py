"""Every interface at every size, cold and warm. Cold means no compiled kernel and, for `run`, no state."""

import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from shutil import rmtree

from benchmarks import synthetic
from benchmarks.plan import Plan
from benchmarks.processes import RunFailedError, measure
from benchmarks.results import Row, at_most
from benchmarks.synthetic import JOB, NIGHTCAST, FileJob

CAP_GIGABYTES = 8
TESTED_DAYS = 20
READ = "import sys, pandas; history = pandas.read_csv(sys.argv[1], parse_dates=['date']); "
FORECASTER = READ + "from nightcast import Forecaster; Forecaster().fit(history).predict()"
MLFLOW_MODEL = READ + (
    "import mlflow; mlflow.set_tracking_uri(sys.argv[2]); "
    f"mlflow.pyfunc.load_model('models:/{JOB}@champion').predict(history)"
)

Command = Callable[[], list[str | Path]]


def wide(plan: Plan) -> Iterator[Row]:
    for count, days in product(plan.wide_series, plan.wide_days):
        job = FileJob(plan.scratch / "wide", synthetic.closes(count, days)).write()
        for name, command in _commands(job).items():
            work = f"{count} x {days} days: {name}"
            try:
                yield from _cold_and_warm(work, name, command, job)
            except RunFailedError as error:
                yield Row(work, detail=str(error))
        rmtree(job.folder)


def _commands(job: FileJob) -> dict[str, Command]:
    """In this order, because the last three need the state that `run` leaves."""
    days_back = iter((1, 0))
    tracking = f"sqlite:///{job.folder / '.nightcast' / 'mlflow.db'}"
    return {
        "inspect": lambda: [NIGHTCAST, "inspect", job.file],
        "forecast": lambda: [NIGHTCAST, "forecast", job.file],
        "backtest": lambda: [NIGHTCAST, "backtest", job.file, "--train-until", job.day(TESTED_DAYS)],
        "Forecaster": lambda: [sys.executable, "-c", FORECASTER, job.file],
        "run": lambda: job.night(next(days_back)),
        "status": lambda: job.command("status"),
        "MLflow model": lambda: [sys.executable, "-c", MLFLOW_MODEL, job.file, tracking],
        "replay": lambda: job.replay(TESTED_DAYS),
    }


def _cold_and_warm(work: str, name: str, command: Command, job: FileJob) -> Iterator[Row]:
    variables = {"NUMBA_CACHE_DIR": str(job.folder / "kernels" / name), "DO_NOT_TRACK": "1"}
    # The data ends in the past, so `status` rightly asks for attention.
    exits = (0, 1) if name == "status" else (0,)
    cold, warm = (measure(command(), variables, CAP_GIGABYTES, exits) for _ in range(2))
    detail = f"cold {cold.seconds:.2f} s; peak {cold.gigabytes:.2f} GB cold, {warm.gigabytes:.2f} GB warm"
    yield Row(f"{work}, seconds warm", warm.seconds, detail=detail)
    if name == "run":
        yield Row(f"{work}, peak GB", max(cold.gigabytes, warm.gigabytes), at_most(CAP_GIGABYTES))
