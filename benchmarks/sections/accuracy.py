"""Accuracy on real data, with default settings, beside the peers."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

from benchmarks import datasets, more_panels
from benchmarks.contestants import Outcome
from benchmarks.datasets import Case
from benchmarks.plan import Plan
from benchmarks.results import Bound, Row, at_most
from benchmarks.scoring import Scores, score_amounts, score_prices

# For the outcomes whose times the speed sections compare.
REPEATS = {"GJR-GARCH": 7, "LightGBM": 7}
OUR_REPEATS = 7


def closes(plan: Plan) -> Iterator[Row]:
    case = datasets.closes(plan.development)
    ours = plan.product("backtest", case, OUR_REPEATS)
    scores = score_prices(case, ours.forecast)
    yield Row("Loss", scores["loss"], at_most(0.948), at_most(0.923), _describe(ours))
    yield Row("90% coverage", scores["coverage90"], Bound(0.885, 0.915))
    yield Row('RMSE over "no change"', scores["rmse"], at_most(1))
    for name in plan.peers("GJR-GARCH", "LightGBM quantiles", "MLP on levels", "NHITS"):
        theirs = plan.peer(name, case, REPEATS.get(name, 1))
        yield _row(
            f"  {name}, loss", theirs, score_prices(case, theirs.forecast), "loss", "coverage90", "rmse"
        )


def steps(plan: Plan) -> Iterator[Row]:
    for horizon in (5, 20):
        case = datasets.closes(plan.development).at_horizon(horizon)
        yield _price_row(f"Closes {horizon} days ahead, loss", case, plan.product("backtest", case))
        yield _price_row("  GJR-GARCH", case, plan.peer("GJR-GARCH", case))


def athens(plan: Plan) -> Iterator[Row]:
    case = datasets.athens(plan.data, plan.development)
    alone = replace(case, name=f"{case.name}-alone", drivers=None)
    garch = _price_row("  GJR-GARCH", case, plan.peer("GJR-GARCH", case))
    ours = _price_row("Loss with drivers", case, plan.product("backtest", case))
    yield replace(ours, required=at_most(garch.measured))
    yield _price_row("  without drivers", alone, plan.product("backtest", alone))
    yield garch


def atm(plan: Plan) -> Iterator[Row]:
    case, gaps = (datasets.nn5(plan.data, plan.development, gaps) for gaps in (False, True))
    ours = plan.product("backtest", case, OUR_REPEATS)
    scores = score_amounts(case, ours.forecast)
    yield Row("MASE", scores["mase"], at_most(0.790), at_most(0.750), _describe(ours))
    yield Row("WQL", scores["wql"], at_most(0.143), at_most(0.135))
    yield Row("80% coverage", scores["coverage80"], Bound(0.77, 0.83))
    with_gaps = score_amounts(gaps, plan.product("backtest", gaps).forecast)["wql"]
    yield Row("WQL with gaps, over filled", with_gaps / scores["wql"], at_most(1.03))
    for name in plan.peers("AutoETS", "LightGBM", "NHITS", "Chronos-2"):
        theirs = plan.peer(name, case, REPEATS.get(name, 1))
        yield _row(
            f"  {name}, WQL", theirs, score_amounts(case, theirs.forecast), "wql", "mase", "coverage80"
        )


def business(plan: Plan) -> Iterator[Row]:
    for panel in datasets.PANELS:
        case = datasets.business(plan.data, panel, plan.development)
        ours = _panel_row(f"{panel.capitalize()}, WQL", case, plan.product("backtest", case))
        names = plan.peers("AutoETS", "LightGBM", "Chronos-2")
        peers = [_panel_row(f"  {name}", case, plan.peer(name, case)) for name in names]
        yield replace(ours, required=at_most(min(row.measured for row in peers)))
        yield from peers


def panels(plan: Plan) -> Iterator[Row]:
    ratios = []
    for case in more_panels.cases(plan.development):
        ours = _panel_row(f"{case.name}, WQL", case, plan.product("backtest", case))
        yield ours
        for name in plan.peers("Chronos-2"):
            yield (theirs := _panel_row(f"  {name}", case, plan.peer(name, case)))
            ratios.append(ours.measured / theirs.measured)
    if ratios:
        yield Row("WQL over Chronos-2's, geometric mean", geometric_mean(ratios))


def _price_row(work: str, case: Case, outcome: Outcome) -> Row:
    return _row(work, outcome, score_prices(case, outcome.forecast), "loss", "coverage90", "rmse")


def _panel_row(work: str, case: Case, outcome: Outcome) -> Row:
    return _row(work, outcome, score_amounts(case, outcome.forecast), "series_wql", "coverage80")


def _row(work: str, outcome: Outcome, scores: Scores, main: str, *others: str) -> Row:
    figures = [f"{name} {scores[name]:.3f}" for name in others]
    return Row(work, scores[main], detail=", ".join([*figures, _describe(outcome)]))


def _describe(outcome: Outcome) -> str:
    return f"{outcome.seconds:.2f} s, {outcome.gigabytes:.2f} GB"
