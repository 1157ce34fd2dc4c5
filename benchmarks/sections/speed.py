"""Speed inside one process, imports left out, as ratios to a peer or to itself."""

from collections.abc import Iterator

from benchmarks import datasets, synthetic
from benchmarks.datasets import Case
from benchmarks.plan import YEAR, Plan
from benchmarks.results import Row, at_least, at_most
from benchmarks.scoring import score_amounts, score_prices
from benchmarks.sections.accuracy import OUR_REPEATS, REPEATS


def kernel(plan: Plan) -> Iterator[Row]:
    # Imported here so that a fault in the product fails this section alone.
    from benchmarks.kernel import patterns_per_second

    ours, theirs = patterns_per_second(plan.size(200_000, 5_000))
    detail = f"{ours / 1e6:.2f} M patterns/s beside {theirs / 1e6:.2f} M"
    yield Row(
        "Training kernel, times faster than MLPClassifier", ours / theirs, at_least(4), at_least(9), detail
    )


def fitting(plan: Plan) -> Iterator[Row]:
    for label, case, peer in _public_sets(plan):
        ours = plan.product("upkeep", case).timings
        theirs = plan.peer(peer, case, REPEATS[peer]).seconds
        yield _faster(f"{label}: known structure, times faster than {peer}", ours["refit"], theirs, 3, 6)
        yield _faster(
            f"{label}: one new day, times faster than synthesis", ours["update"], ours["fit"], 20, 50
        )
        for name in plan.peers("NHITS"):
            whole = plan.product("backtest", case, OUR_REPEATS).seconds
            work = f"{label}: synthesis and forecasts, times faster than {name}"
            yield _faster(work, whole, plan.peer(name, case).seconds, 10, 20)


def classical(plan: Plan) -> Iterator[Row]:
    for label, case, _ in _public_sets(plan):
        # The repeats leave imports and compiling out of both.
        ours, theirs = (plan.product(way, case, OUR_REPEATS) for way in ("backtest", "classical"))
        yield _faster(f"{label}: times faster than the classical way", ours.seconds, theirs.seconds, 10, 20)
        score, name = (score_amounts, "wql") if case.refit else (score_prices, "loss")
        our_loss, their_loss = (score(case, outcome.forecast)[name] for outcome in (ours, theirs))
        detail = f"{our_loss:.4f} beside {their_loss:.4f}"
        yield Row(f"{label}: loss over the classical way's", our_loss / their_loss, at_most(1), detail=detail)


def scaling(plan: Plan) -> Iterator[Row]:
    count, days = plan.size(50, 2), plan.size(3 * YEAR, YEAR)
    base = plan.product("forecast", synthetic.closes(count, days), repeats=3)
    for label, shape in {"series": (10 * count, days), "days": (count, 10 * days)}.items():
        larger = plan.product("forecast", synthetic.closes(*shape), repeats=2)
        detail = f"{larger.seconds:.2f} s beside {base.seconds:.2f} s for {count} series x {days} days"
        yield Row(f"Ten times the {label}: time", larger.seconds / base.seconds, at_most(11), detail=detail)
        detail = f"{larger.gigabytes:.2f} GB beside {base.gigabytes:.2f} GB, whole process"
        yield Row(
            f"Ten times the {label}: memory", larger.gigabytes / base.gigabytes, at_most(11), detail=detail
        )


def reading(plan: Plan) -> Iterator[Row]:
    case = synthetic.closes(plan.size(500, 5), 20 * YEAR)
    timings = plan.product("read_and_store", case).timings
    ours, theirs = timings["product"], timings["pandas"]
    work = f"Read and store {len(case.series):,} rows, over read_csv and to_parquet"
    yield Row(work, ours / theirs, at_most(2), detail=f"{ours:.2f} s beside {theirs:.2f} s")


def _public_sets(plan: Plan) -> Iterator[tuple[str, Case, str]]:
    yield "Closes", datasets.closes(plan.development), "GJR-GARCH"
    yield "ATM", datasets.nn5(plan.data, plan.development), "LightGBM"


def _faster(work: str, ours: float, theirs: float, required: float, aim: float) -> Row:
    return Row(work, theirs / ours, at_least(required), at_least(aim), f"{ours:.3f} s beside {theirs:.3f} s")
