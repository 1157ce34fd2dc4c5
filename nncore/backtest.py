"""What would have been forecast: train through a date, then walk forward over the later days."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nncore.arrays import Floats, Ints, to_date, to_day
from nncore.audit import audited
from nncore.dataset import Dataset
from nncore.errors import DataError, SettingsError
from nncore.model import Model, forecast_table
from nncore.predictor import NET
from nncore.record import Verification
from nncore.rows import Rows, rolling_rows
from nncore.screening import screen
from nncore.settings import Settings
from nncore.stages import Progress, synthesise
from nncore.updating import refit
from nncore.verification import Exam, assess
from nncore.workers import with_serial_blas

# As at night: between syntheses, only the weights are renewed.
_SYNTHESIS_DAYS = 28


@dataclass(frozen=True, eq=False)
class Backtest:
    data: Dataset
    table: pd.DataFrame
    actual: Floats  # NaN on a gap
    model: Model  # the last one fitted
    verification: Verification  # of the forecasts in `table`
    problems: dict[str, str]


@dataclass(frozen=True, eq=False)
class _Fold:
    """The forecasts made between two syntheses."""

    model: Model
    places: Ints
    forecasts: dict[str, Floats]


def backtest(
    data: Dataset,
    settings: Settings,
    train_until: date,
    refit_every: int | None = None,
    progress: Progress | None = None,
    audit: bool = False,
    map_folds: Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]] = map,
) -> Backtest:
    """`refit_every` counts the series' own days. `map_folds` may spread the folds over workers."""
    if refit_every is not None and refit_every < 1:
        raise SettingsError(f"refit_every is {refit_every}; it must be a whole number of days, 1 or more")
    if train_until >= data.last_date:
        raise DataError(
            f"there are no days after {train_until} to test on; the data ends on {data.last_date}"
        )
    usable, problems = screen(data.until(train_until), settings)
    problems |= dict.fromkeys(
        set(data.names) - set(usable.names) - set(problems), f"no values up to {train_until}"
    )
    data = replace(data.select(usable.names), known=usable.known)
    rows = rolling_rows(data.series, to_day(train_until), settings.horizon)
    actual = rows.outcomes(data.series)
    if not np.isfinite(actual).any():
        raise DataError(f"no series with enough history has values after {train_until}")

    plans = _fold_plans(rows, to_day(train_until), refit_every)
    folds = list(map_folds(partial(_run_fold, data, settings, rows, progress), plans))
    order = np.argsort(np.concatenate([fold.places for fold in folds]))
    forecasts = {
        who: np.concatenate([fold.forecasts[who] for fold in folds])[order] for who in folds[0].forecasts
    }
    exam = Exam(data.series, folds[-1].model.record.kind, rows, actual).only(known := np.isfinite(actual))
    verification = assess(exam, {who: quantiles[known] for who, quantiles in forecasts.items()})
    if audit:
        verification = audited(verification, folds[0].model.predictor, data, exam, forecasts[NET][known])
    return Backtest(
        data, forecast_table(data, rows, forecasts[NET]), actual, folds[-1].model, verification, problems
    )


def _fold_plans(rows: Rows, start: int, refit_every: int | None) -> list[list[tuple[int, int]]]:
    """For each fold, its fits: the day to train through, and the first origin that the next fit serves."""
    cuts, days = [start], np.unique(rows.day)
    if refit_every:
        origins = np.unique(rows.origin[rows.origin > start])
        last = 0
        for origin, elapsed in zip(
            origins.tolist(), np.searchsorted(days, origins, "right").tolist(), strict=True
        ):
            if elapsed - last >= refit_every:
                cuts.append(origin)
                last = elapsed
    plans: list[list[tuple[int, int]]] = []
    for cut, until in zip(cuts, [*cuts[1:], int(days[-1])], strict=True):
        if not plans or cut - plans[-1][0][0] >= _SYNTHESIS_DAYS:
            plans.append([])
        plans[-1].append((cut, until))
    return plans


@with_serial_blas
def _run_fold(
    data: Dataset, settings: Settings, rows: Rows, progress: Progress | None, plan: list[tuple[int, int]]
) -> _Fold:
    model = synthesise(data.until(to_date(plan[0][0])), settings, progress)
    places, parts = [], []
    # A series that was closed on the first cut starts from its last day before it.
    start = rows.day.min() - 1
    for number, (cut, until) in enumerate(plan):
        if progress:
            progress(f"Forecasting from {to_date(cut)}")
        if number:
            model = refit(model, data.until(to_date(cut)))
        mine = np.flatnonzero(((rows.origin >= cut) | (cut <= start)) & (rows.origin < until))
        places.append(mine)
        predictor = model.predictor
        for part, sheet in predictor.recipe.sheets(data, rows[mine]):
            forecasts = {who: predictor.quantiles(sheet, part.step, who) for who in predictor.baselines}
            parts.append({NET: predictor.quantiles(sheet, part.step, model.served)} | forecasts)
    return _Fold(
        model,
        np.concatenate(places),
        {who: np.concatenate([part[who] for part in parts]) for who in parts[0]},
    )
