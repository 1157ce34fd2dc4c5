"""`auto`: which kind of series this is, by validation."""

import numpy as np

from nncore.arrays import spaced
from nncore.dataset import Dataset
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import UNTRAINED
from nncore.knobs import K
from nncore.record import Kind
from nncore.rows import sliding_rows
from nncore.samples import windows_of
from nncore.table import LEVELS
from nncore.verification import Exam

_SERIES, _VALUES, _PATTERNS = 6, 9000, K.get("kp",4000)
_POSITIVE_SHARE = 0.99
# Near ties are noise, and the earlier kind makes the safer forecast: a price stays above zero.
_HANDICAPS: dict[Kind, float] = {"price": 1.0, "balance": 1.02, "flow": 1.02}


def choose_kind(data: Dataset, horizon: int, rng: np.random.Generator) -> tuple[Kind, dict[str, float]]:
    """Also each kind's cross-validated loss with direct links alone, the best being 1."""
    longest = np.sort(np.argsort(-data.series.counts, kind="stable")[: max(len(data.names) // 2, _SERIES)])
    panel = data.select([data.names[index] for index in longest[spaced(len(longest), _SERIES)]]).series
    some = Dataset(panel.tail(_VALUES // len(panel)), data.drivers, data.known, data.calendars, data.holidays)
    rows = sliding_rows(some.series, horizon, _PATTERNS, rng)
    losses: dict[Kind, float] = {}
    for kind in _HANDICAPS:
        if kind == "price" and (data.series.values > 0).mean() < _POSITIVE_SHARE:
            continue
        windows = windows_of(Recipe(kind), some, rows)
        found = windows.fit_direct()
        frame = windows.sheet.frames[UNTRAINED].adjusted(found.location, found.spread)
        exam = Exam(some.series, "flow" if "price" not in (kind, *losses) else "price", windows.rows, windows.outcomes)
        losses[kind] = float(exam.losses(frame.to_values(np.quantile(found.residual, LEVELS)[None])).mean()) + 1e-12
    best = min(losses, key=lambda kind: losses[kind] * _HANDICAPS[kind])
    return best, {kind: loss / min(losses.values()) for kind, loss in losses.items()}
