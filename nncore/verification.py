"""FORECAST's stage V: the net beside its baselines, on days that chose nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nncore.arrays import Floats, Ints, Mask, to_date
from nncore.inputs.sheet import SEASONAL_NAIVE
from nncore.metrics import chance_above, covered, pinball
from nncore.panel import Panel
from nncore.predictor import NET
from nncore.record import Kind, Scores, Verification
from nncore.rows import Rows
from nncore.significance import mean_gain
from nncore.table import LEVELS, MEDIAN

_SCALE_VALUES = 1000
_WORST_RATIO = 100  # of losses, against a baseline that may be perfect


@dataclass(frozen=True, eq=False)
class Exam:
    """Rows with known outcomes, and the weights that make series of any size count alike."""

    panel: Panel
    kind: Kind
    rows: Rows
    actual: Floats

    def only(self, which: Mask | Ints) -> "Exam":
        return Exam(self.panel, self.kind, self.rows[which], self.actual[which])

    def series_mean(self, values: Floats) -> Floats:
        count = np.bincount(self.rows.series, minlength=len(self.panel))
        return np.asarray(np.bincount(self.rows.series, values, len(self.panel)) / count.clip(1))

    @cached_property
    def last(self) -> Floats:
        return self.panel.values[self.panel.as_of(self.rows.series, self.rows.origin)]

    @cached_property
    def naive_error(self) -> Floats:
        """Each series' usual miss before the exam: of last week's value for flows, else of yesterday's."""
        ends = (
            self.panel.as_of(np.arange(len(self.panel)), np.full(len(self.panel), self.rows.origin.min())) + 1
        )
        errors = np.zeros(len(self.panel))
        for index, (start, end) in enumerate(zip(self.panel.offsets, ends, strict=False)):
            span = slice(max(start, end - _SCALE_VALUES), end)
            days, values = self.panel.days[span], self.panel.values[span]
            before = np.searchsorted(days, days - (7 if self.kind == "flow" else 1), "right") - 1
            errors[index] = np.abs(values - values[before])[before >= 0].sum() / max((before >= 0).sum(), 1)
        return errors

    @cached_property
    def weights(self) -> Floats:
        """Weighted losses are in units of the series' mean miss of "no change"; prices go by return."""
        level = np.ones(len(self.rows))
        if self.kind == "price":
            level = np.maximum(
                np.abs(self.last), 0.05 * self.series_mean(np.abs(self.last))[self.rows.series]
            )
        return _inverse(
            level * self.series_mean(np.abs(self.actual - self.last) * _inverse(level))[self.rows.series]
        )

    def losses(self, quantiles: Floats) -> Floats:
        return pinball(self.actual, quantiles) * self.weights

    def normalised_mse(self, forecast: Floats, among: Mask) -> float | None:
        """Mean squared error over the variance of the outcomes, averaged over series."""
        part = self.only(among)
        variance = part.series_mean((part.actual - part.series_mean(part.actual)[part.rows.series]) ** 2)
        ratios = part.series_mean((part.actual - forecast[among]) ** 2)[variance > 0] / variance[variance > 0]
        return float(ratios.mean()) if len(ratios) else None

    def calls_direction(self, quantiles: Floats) -> Floats:
        """1 where a move went the way that the forecast thought likelier, over the rows that moved."""
        moved = self.actual != self.last
        return np.asarray(
            ((chance_above(self.last, quantiles) > 0.5) == (self.actual > self.last))[moved].astype(
                np.float64
            )
        )

    def scores(self, quantiles: Floats) -> Scores:
        median = quantiles[:, MEDIAN]
        naive = self.naive_error[self.rows.series]
        calls = self.calls_direction(quantiles)
        return Scores(
            pinball=float(self.losses(quantiles).mean()),
            mase=float((np.abs(self.actual - median) * _inverse(naive)).sum() / max((naive > 0).sum(), 1)),
            nmse_one_step=self.normalised_mse(median, self.rows.step == 1),
            nmse_recursive=None,
            coverage_80=float(covered(self.actual, quantiles, 0.8).mean()),
            coverage_90=float(covered(self.actual, quantiles, 0.9).mean()),
            direction=float(calls.mean())
            if len(calls) and (np.abs(median - self.last) > 1e-9 * np.abs(median)).any()
            else None,
        )


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def _shares_under(actual: Floats, quantiles: Floats) -> Floats:
    """An outcome equal to its quantile, as a zero often is, counts on whichever side the level needs."""
    return np.asarray(np.clip(LEVELS, (actual < quantiles).mean(axis=0), (actual <= quantiles).mean(axis=0)))


def assess(exam: Exam, forecasts: dict[str, Floats]) -> Verification:
    """`forecasts` holds the quantiles of the net and of each baseline. Skill is against the strongest one."""
    scores = {name: exam.scores(quantiles) for name, quantiles in forecasts.items()}
    # One wild value can make last week's price look like the better guess; it never is.
    barred = {NET} if exam.kind == "flow" else {NET, SEASONAL_NAIVE}
    baseline = min((name for name in scores if name not in barred), key=lambda name: scores[name].pinball)
    ours, theirs = exam.losses(forecasts[NET]), exam.losses(forecasts[baseline])
    days, horizon = exam.rows.day, int(exam.rows.step.max())
    gain = mean_gain((theirs - ours) / max(theirs.mean(), ours.mean() / _WORST_RATIO, 1e-12), days, horizon)
    moved = exam.actual != exam.last
    rises = (exam.actual > exam.last)[moved]
    commoner = rises if 2 * rises.sum() >= len(rises) else ~rises
    by_series = zip(exam.panel.names, exam.series_mean(ours), exam.series_mean(theirs), strict=True)
    return Verification(
        first_date=to_date(days.min()).isoformat(),
        last_date=to_date(days.max()).isoformat(),
        days=len(np.unique(days)),
        scores=scores,
        baseline=baseline,
        skill=gain.mean,
        skill_low=gain.mean - gain.margin,
        skill_high=gain.mean + gain.margin,
        p_value=gain.p_value,
        direction_p_value=mean_gain(
            exam.calls_direction(forecasts[NET]) - commoner, days[moved], horizon
        ).p_value,
        skill_by_series={name: float(1 - loss / base) for name, loss, base in by_series if base > 0},
        calibration=_shares_under(exam.actual[:, None], forecasts[NET]).tolist(),
    )
