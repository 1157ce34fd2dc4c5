"""`auto`: which kind of series this is, by validation."""

from dataclasses import replace

import numpy as np

from nncore.arrays import sample_quantiles, spaced
from nncore.dataset import Dataset
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import UNTRAINED
from nncore.panel import Panel
from nncore.record import Kind
from nncore.rows import Rows, sliding_rows
from nncore.samples import windows_of
from nncore.table import LEVELS
from nncore.verification import Exam

_SERIES, _VALUES, _PATTERNS = 6, 9000, 4000
_POSITIVE_SHARE = 0.99
_INTERMITTENT_SHARE = 0.3
_MOST_SERIES = 0.8


def choose_kind(data: Dataset, horizon: int, rng: np.random.Generator) -> tuple[Kind, dict[str, float]]:
    """Also each kind's cross-validated loss with direct links alone, the best being 1."""
    values = data.series.values
    if values.min() == 0 and (values == 0).mean() > _INTERMITTENT_SHARE:
        return "flow", {}
    longest = np.sort(np.argsort(-data.series.counts, kind="stable")[: max(len(data.names) // 2, _SERIES)])
    panel = data.series.select([data.names[index] for index in longest[spaced(len(longest), _SERIES)]])
    some = replace(data, series=panel.tail(_VALUES // len(panel)))
    if values.min() >= 0 and _follows_the_week(some.series):
        return "flow", {}
    rows = sliding_rows(some.series, horizon, _PATTERNS, rng)
    kinds: list[Kind] = ["flow", "balance"] if values.min() >= 0 else ["balance", "flow"]
    if (values > 0).mean() >= _POSITIVE_SHARE:
        kinds = ["price", "balance", "flow"]
    losses = {kind: _loss(kind, some, rows, judged_as=kinds[0]) for kind in kinds}
    # Near ties are noise, the more so on few independent windows. The first kind makes the safest forecast.
    handicap = 1.02 + min(horizon / some.series.counts.max() / 4, 0.12)
    best = min(losses, key=lambda kind: losses[kind] * (1 if kind == kinds[0] else handicap))
    return best, {kind: loss / min(losses.values()) for kind, loss in losses.items()}


def _follows_the_week(panel: Panel) -> bool:
    """A price or a balance lies nearer to yesterday's value. Days vote, so one wild value decides nothing."""
    day, week = (
        np.abs(panel.values - panel.values[panel.as_of(panel.series, panel.days - back)]) for back in (1, 7)
    )
    return bool((np.bincount(panel.series, np.sign(day - week)) > 0).mean() > _MOST_SERIES)


def _loss(kind: Kind, data: Dataset, rows: Rows, judged_as: Kind) -> float:
    windows = windows_of(Recipe.of(kind), data, rows)
    found = windows.fit_direct(by_group=False)
    frame = windows.sheet.frames[UNTRAINED].adjusted(found.location, found.spread)
    quantiles = frame.to_values(sample_quantiles(found.residual, LEVELS)[None])
    return (
        float(Exam(data.series, judged_as, windows.rows, windows.outcomes).losses(quantiles).mean()) + 1e-12
    )
