"""Whole commands, start-up included, beside their floors."""

import sys
from collections.abc import Iterator

from benchmarks import synthetic
from benchmarks.plan import YEAR, Plan
from benchmarks.processes import Cost, least, measure
from benchmarks.results import Row, at_most
from benchmarks.synthetic import NIGHTCAST, FileJob


def commands(plan: Plan) -> Iterator[Row]:
    job = FileJob(plan.scratch / "one", synthetic.closes(1, 20 * YEAR)).write()
    lines = [sys.executable, "-c", "import pandas"], [NIGHTCAST, "--help"], [NIGHTCAST, "forecast", job.file]
    # Taking turns spreads any change in the machine's load over all three.
    rounds = [[measure([str(word) for word in line]) for line in lines] for _ in range(plan.size(5, 2))]
    floor, helped, forecast = map(least, zip(*rounds, strict=True))
    yield _over_floor("forecast, one series of 20 years, over importing pandas", forecast, floor, 6, 4)
    yield _over_floor("--help, over importing pandas", helped, floor, 1)


def nights(plan: Plan) -> Iterator[Row]:
    """The floor is taken warm, with its databases in place, for the first night too."""
    floors = [measure([sys.executable, "-m", "benchmarks.floor", plan.scratch / "floor"]) for _ in range(2)]
    floor = least(floors)
    yield Row(
        "Floor: an empty tracked flow, seconds", floor.seconds, detail=f"first time {floors[0].seconds:.1f} s"
    )
    count = plan.size(500, 3)
    job = FileJob(plan.scratch / "nights", synthetic.closes(count, 20 * YEAR))
    first = measure(job.night(days_back=1))
    yield _over_floor(f"run, {count} series x 20 years, first night, over the floor", first, floor, 5, 3)
    yield Row("  peak memory of all its processes, GB", first.gigabytes, at_most(2))
    yield _over_floor("run, an ordinary night, over the floor", measure(job.night()), floor, 2, 1.3)


def replay(plan: Plan) -> Iterator[Row]:
    count, length = plan.size(20, 2), plan.size(YEAR, 5)
    job = FileJob(plan.scratch / "replay", synthetic.closes(count, 20 * YEAR)).write()
    cost = measure(job.replay(length))
    work = f"replay, {length} nights of {count} series x 20 years, seconds"
    yield Row(work, cost.seconds, at_most(60), detail=f"{cost.gigabytes:.2f} GB")


def _over_floor(work: str, cost: Cost, floor: Cost, required: float, aim: float | None = None) -> Row:
    detail = f"{cost.seconds:.2f} s beside {floor.seconds:.2f} s, {cost.gigabytes:.2f} GB"
    return Row(work, cost.seconds / floor.seconds, at_most(required), at_most(aim) if aim else None, detail)
