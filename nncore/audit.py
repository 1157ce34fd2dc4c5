"""The two slow checks of verification. They decide nothing, so the quick path may skip them."""

from dataclasses import replace

import numpy as np

from nncore.arrays import Floats, spaced, to_date
from nncore.dataset import Dataset
from nncore.panel import Panel
from nncore.predictor import NET, Predictor
from nncore.record import Scores, Verification
from nncore.rows import WARM_UP, Rows
from nncore.table import LEVELS, MEDIAN
from nncore.verification import Exam

GARCH = "GJR-GARCH"
_GARCH_SERIES, _GARCH_FEWEST, _GARCH_MOST = 20, 100, 5000
_RECURSIVE_SERIES, _RECURSIVE_CONTEXT = 8, 800


def audited(
    verification: Verification, predictor: Predictor, data: Dataset, exam: Exam, quantiles: Floats
) -> Verification:
    """`verification` with the recursive error of each forecaster, and GJR-GARCH for prices."""
    start = int(exam.rows.origin.min())
    errors = recursive_errors(predictor, data, start)
    scores = {
        name: replace(found, nmse_recursive=errors.get(name)) for name, found in verification.scores.items()
    }
    if exam.kind == "price":
        scores |= _garch_scores(exam, start, quantiles)
    return replace(verification, scores=scores)


def recursive_errors(predictor: Predictor, data: Dataset, start: int) -> dict[str, float | None]:
    """One forecast from `start` through all later days, the net reading its own medians as values."""
    panel = data.series
    old = np.flatnonzero(panel.days[np.minimum(panel.offsets[:-1] + WARM_UP, panel.offsets[1:] - 1)] < start)
    panel = data.select([data.names[index] for index in old[spaced(len(old), _RECURSIVE_SERIES)]]).series
    panel = panel.where(panel.days > start - _RECURSIVE_CONTEXT)
    later = np.flatnonzero((panel.days > start) & (np.arange(len(panel.days)) > panel.offsets[panel.series]))
    if not len(later):
        return {}
    seen = replace(data.until(to_date(start)), series=replace(panel, values=panel.values.copy()))
    series, days = panel.series[later], panel.days[later]
    hops = later - panel.as_of(series, np.full(len(later), start))
    rows = Rows(series, np.full(len(later), start), days, hops)
    sheet = predictor.recipe.sheet(seen, rows)
    medians = {name: frame.to_values(np.zeros((len(rows), 1)))[:, 0] for name, frame in sheet.frames.items()}
    reach = 1e6 * np.abs(panel.values).max()
    # By day, not by step: on mixed calendars a series must not see another's real value.
    for day in np.unique(days):
        at = later[days == day]
        step = Rows(panel.series[at], panel.days[at - 1], panel.days[at], np.ones(len(at), np.int64))
        quantiles = predictor.quantiles(
            predictor.recipe.sheet(replace(seen, series=replace(seen.series)), step), step.step
        )
        seen.series.values[at] = quantiles[:, MEDIAN].clip(-reach, reach)
    medians[NET] = seen.series.values[later]
    exam = Exam(panel, predictor.recipe.kind, rows, panel.values[later])
    return {name: exam.normalised_mse(median, hops > 0) for name, median in medians.items()}


def _garch_scores(exam: Exam, start: int, net_quantiles: Floats) -> dict[str, Scores]:
    panel, rows = exam.panel, exam.rows
    history = np.add.reduceat(panel.days <= start, panel.offsets[:-1], dtype=np.int64)
    fit = (history >= _GARCH_FEWEST) & (np.minimum.reduceat(panel.values, panel.offsets[:-1]) > 0)
    eligible = np.intersect1d(np.flatnonzero(fit), rows.series)
    chosen = eligible[spaced(len(eligible), _GARCH_SERIES)]
    quantiles = np.full((len(rows), len(LEVELS)), np.nan)
    for index in chosen:
        mine = rows.series == index
        quantiles[mine] = _garch_quantiles(panel.part(index, index + 1), history[index], rows[mine])
    done = np.isfinite(quantiles).all(axis=1)
    if not done.any():
        return {}
    part = exam.only(done)
    if done.all():
        return {GARCH: part.scores(quantiles)}
    # Fitted on some of the series only, so the net's figures on those stand beside it.
    where = f" on {len(np.unique(part.rows.series))} series"
    return {GARCH + where: part.scores(quantiles[done]), NET + where: part.scores(net_quantiles[done])}


def _garch_quantiles(series: Panel, known: int, rows: Rows) -> Floats:
    """GJR-GARCH(1,1) with skewed t errors, fitted on the first `known` values."""
    from arch import arch_model

    skipped = max(known - _GARCH_MOST, 0)
    returns = np.diff(np.log(series.values[skipped:]))
    unit = returns[: known - skipped - 1].std() + 1e-12
    model = arch_model(returns / unit, p=1, o=1, q=1, dist="skewt", rescale=False)
    fitted = model.fit(last_obs=known - skipped - 1, disp="off", show_warning=False)
    at = series.as_of(np.zeros(len(rows), np.int64), rows.origin)
    first = int(at.min()) - skipped - 1
    variances = fitted.forecast(horizon=int(rows.step.max()), start=first).variance.to_numpy().cumsum(axis=1)
    spread = np.sqrt(variances[at - at.min(), rows.step - 1])
    shape = np.asarray(model.distribution.ppf(LEVELS, fitted.params.iloc[-2:].to_numpy()))
    moves = unit * (fitted.params["mu"] * rows.step[:, None] + spread[:, None] * shape)
    return series.values[at, None] * np.exp(moves)  # type: ignore[no-any-return]
