"""Sliding windows over all series, in order of time, with the test days set aside."""

from dataclasses import dataclass

import numpy as np

from nncore.arrays import Floats
from nncore.censoring import uncensored
from nncore.dataset import Dataset
from nncore.direct import Direct, DirectFit, fit_direct
from nncore.errors import DataError
from nncore.inputs.recipe import Recipe
from nncore.inputs.sheet import NO_CHANGE, UNTRAINED, Sheet
from nncore.rows import Rows, sliding_rows

MOST_PATTERNS = 100_000
FEWEST_PATTERNS = 20
_HELD_OUT_SHARE, _LONGEST_HELD_OUT = 0.15, 500
# A few horizons of a few series are mostly luck, so a small job sets more aside.
_FAIR_HORIZONS, _FAIR_VALUES, _LARGEST_SHARE = 8, 10_000, 0.3
_YOUNG_DAYS, _YOUNG_SHARE = 90, 0.3
_FLAT = 1e-18


@dataclass(frozen=True, eq=False)
class Windows:
    """Rows in order of their day, with their inputs and outcomes."""

    rows: Rows
    sheet: Sheet
    outcomes: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> "Windows":
        return Windows(self.rows[part], self.sheet[part], self.outcomes[part])

    def count_through(self, day: int) -> int:
        return int(np.searchsorted(self.rows.day, day, "right"))

    @property
    def taught(self) -> Floats:
        """The outcomes as the links and the nets learn them."""
        return uncensored(self.sheet, self.rows, self.outcomes)

    def training_target(self) -> Floats:
        """The outcomes in the untrained net's frame."""
        if len(self) < FEWEST_PATTERNS:
            raise DataError(
                f"too little history: only {len(self)} training patterns; "
                "the series must vary well before its last days"
            )
        return self.sheet.frames[UNTRAINED].to_target(self.taught)

    def fit_direct(self, like: Direct | None = None, by_group: bool = True) -> DirectFit:
        return fit_direct(self.sheet, self.training_target(), self.rows, like, by_group)


def windows_of(recipe: Recipe, data: Dataset, rows: Rows) -> Windows:
    """Rows without an outcome, or from before the series first moved, teach nothing and are left out."""
    outcomes = rows.outcomes(data.series)
    rows, outcomes = rows[np.isfinite(outcomes)], outcomes[np.isfinite(outcomes)]
    if not len(rows):
        raise DataError("too little history: no series is long enough to give a training pattern")
    order = np.argsort(rows.day, kind="stable")
    rows, outcomes = rows[order], outcomes[order]
    sheet = recipe.sheet(data, rows)
    moving = sheet.frames[NO_CHANGE].scale > _FLAT
    return (
        Windows(rows, sheet, outcomes)
        if moving.all()
        else Windows(rows[moving], sheet[moving], outcomes[moving])
    )


def sliding_windows(
    recipe: Recipe, data: Dataset, horizon: int, rng: np.random.Generator, most: int = MOST_PATTERNS
) -> Windows:
    rows = sliding_rows(data.series, horizon, most, rng)
    if recipe.starting_net:
        # A flow's first weeks miss in ways that never come back, so only recent ones are kept.
        age = rows.origin - data.series.days[data.series.offsets[rows.series]]
        is_young = age < min(_YOUNG_DAYS, _YOUNG_SHARE * age.max(initial=0))
        rows = rows[~is_young | (rows.day > period_ends(data, horizon)[1])]
    return windows_of(recipe, data, rows)


def period_ends(data: Dataset, horizon: int) -> tuple[int, int]:
    """The last training day and the last validation day; the test days follow."""
    first = int(data.series.days.min())
    days = first + np.flatnonzero(np.bincount(data.series.days - first))
    validating = max(min(int(len(days) * _HELD_OUT_SHARE), _LONGEST_HELD_OUT), 1)
    fair = min(_FAIR_HORIZONS * horizon, _FAIR_VALUES // len(data.series), int(len(days) * _LARGEST_SHARE))
    held_out = max(validating, min(fair, _LONGEST_HELD_OUT))
    return int(days[max(-1 - held_out - validating, -len(days))]), int(days[max(-1 - held_out, -len(days))])
