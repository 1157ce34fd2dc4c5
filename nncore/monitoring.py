"""Live skill, coverage, drift and interval spread, from forecasts whose outcomes have arrived."""

from dataclasses import dataclass, replace
from math import comb
from statistics import NormalDist

import numpy as np
import pandas as pd

from nncore.arrays import Floats, Ints, Mask
from nncore.metrics import covered, pinball
from nncore.significance import mean_gain
from nncore.table import QUANTILE_COLUMNS

BASELINE_COLUMNS = [f"baseline_{name}" for name in QUANTILE_COLUMNS]
_FIGURES = ["loss", "baseline_loss", "inside_80", "inside_90"]
SCORE_COLUMNS = [*_FIGURES, "raw_inside_80", "surprise", "steps"]
WINDOW = 120  # the latest values of each series that live figures cover

DRIFT_WINDOWS = (10, 30)
DRIFT_FALSE_ALARMS = 0.001  # a night, for the whole job
SURPRISE_RATE = 0.13  # above the nominal 10%, because misses of a sound net come in clusters
MIN_SKILL_DAYS = 20
LOST_SKILL_P = 0.002  # strict, because the test is repeated every night

JOB_PRIOR_DAYS = 60
SERIES_PRIOR_DAYS = 250
SPREAD_LIMITS = (0.75, 1.5)


@dataclass(frozen=True)
class LiveScores:
    """Issued forecasts against outcomes. `skill` is 1 - pinball loss / the baseline's."""

    days: int
    skill: float
    coverage_80: float
    coverage_90: float
    drifted: bool = False
    # Only for a whole job with enough days.
    skill_margin: float | None = None  # half the width of the 90% confidence interval
    lost_skill: bool = False


def score_days(resolved: pd.DataFrame) -> pd.DataFrame:
    """One row of scores for each series and date, from ledger rows that have an `actual`."""
    actual, spread, step = (resolved[name].to_numpy() for name in ("actual", "spread", "step"))
    quantiles, baseline = _columns(resolved, QUANTILE_COLUMNS), _columns(resolved, BASELINE_COLUMNS)
    q10, q50, q90 = (quantiles[:, QUANTILE_COLUMNS.index(name)] for name in ("q10", "q50", "q90"))
    # Known at the origin and in the forecast's units, so losses add up across series and splits.
    width = np.maximum(baseline[:, -1] - baseline[:, 0], quantiles[:, -1] - quantiles[:, 0])
    width = np.where(width > 0, width, np.nan)
    inside_90 = covered(actual, quantiles, 0.9)
    raw_inside = covered(q50 + (actual - q50) * spread, quantiles, 0.8)
    on_an_edge = (actual == q10) | (actual == q90)  # such as a closed shop's zero
    scores = {
        "loss": pinball(actual, quantiles) / width,
        "baseline_loss": pinball(actual, baseline) / width,
        "inside_80": covered(actual, quantiles, 0.8),
        "inside_90": inside_90,
        "raw_inside_80": np.where(on_an_edge, np.nan, raw_inside),
        # Further steps share their errors with the neighbouring days, so they would raise false alarms.
        "surprise": np.where(step == 1, ~inside_90, np.nan),
        "steps": 2.0 * step - 1,  # averages to the horizon
    }
    series, names = pd.factorize(resolved["series"], sort=True)
    dates, day = np.unique(resolved["date"].to_numpy(), return_inverse=True)
    keys, group = np.unique(series * len(dates) + day, return_inverse=True)
    labels = {"series": names.take(keys // len(dates)), "date": dates[keys % len(dates)]}
    return pd.DataFrame(labels | {name: _means(group, values) for name, values in scores.items()})


def live_scores(days: pd.DataFrame) -> tuple[LiveScores | None, dict[str, LiveScores]]:
    """The figures of the whole job and of each series. `days` is in date order within a series."""
    days = days[days["loss"].notna()]
    if days.empty:
        return None, {}
    series, names = pd.factorize(days["series"], sort=True)
    drifted = _drifted(series, days["surprise"].to_numpy())
    means = np.column_stack([_means(series, days[name].to_numpy()) for name in _FIGURES])
    by_series = {
        str(name): LiveScores(count, _skill(loss, baseline), inside_80, inside_90, has_drifted)
        for name, count, (loss, baseline, inside_80, inside_90), has_drifted in zip(
            names.tolist(), np.bincount(series).tolist(), means.tolist(), drifted.tolist(), strict=True
        )
    }
    return _job_scores(days, bool(drifted.any())), by_series


def _job_scores(days: pd.DataFrame, drifted: bool) -> LiveScores:
    figures, dates = _columns(days, _FIGURES), days["date"].to_numpy().astype(np.int64)
    loss, baseline, inside_80, inside_90 = figures.mean(axis=0).tolist()
    count, horizon = len(np.unique(dates)), round(days["steps"].mean())
    scores = LiveScores(count, _skill(loss, baseline), inside_80, inside_90, drifted)
    if count < max(MIN_SKILL_DAYS, 2 * horizon) or baseline <= 0:
        return scores
    gain = mean_gain((figures[:, 1] - figures[:, 0]) / baseline, dates, horizon)
    return replace(scores, skill_margin=gain.margin, lost_skill=gain.p_value > 1 - LOST_SKILL_P)


def spread_factors(days: pd.DataFrame) -> dict[str, float]:
    """How far to widen each series' raw intervals so that 80% of outcomes fall in the 80% one.

    A series' coverage is shrunk towards the job's, and the job's towards 80%.
    """
    days = days[days["raw_inside_80"].notna()]
    if days.empty:
        return {}
    overlap = float(np.sqrt(days["steps"].mean()))  # overlapping forecasts are not independent evidence
    inside = days["raw_inside_80"].to_numpy()
    daily = _means(pd.factorize(days["date"], sort=True)[0], inside)
    prior = JOB_PRIOR_DAYS * overlap
    job = (daily.sum() + 0.8 * prior) / (len(daily) + prior)
    series, names = pd.factorize(days["series"], sort=True)
    gap = np.bincount(series, inside - daily.mean()) / (np.bincount(series) + SERIES_PRIOR_DAYS * overlap)
    z = NormalDist().inv_cdf
    return {
        str(name): round(min(max(z(0.9) / z((1 + coverage) / 2), SPREAD_LIMITS[0]), SPREAD_LIMITS[1]), 4)
        for name, coverage in zip(names.tolist(), (job + gap).clip(0.05, 0.99).tolist(), strict=True)
    }


def _columns(table: pd.DataFrame, names: list[str]) -> Floats:
    return np.asarray(table[names].to_numpy(), np.float64)


def _means(group: Ints, values: Floats | Mask) -> Floats:
    """Each group's mean, leaving out NaN. On a night's few rows, pandas' groupby is ten times slower."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(group, np.where(known, values, 0.0)) / np.bincount(group, known)


def _skill(loss: float, baseline_loss: float) -> float:
    return 1 - loss / baseline_loss if baseline_loss > 0 else 0.0


def _drifted(series: Ints, surprises: Floats) -> Mask:
    """Whether each series has more outcomes outside the 90% interval than chance gives any of the job."""
    drifted = np.zeros(series.max() + 1, bool)
    judged = np.flatnonzero(~np.isnan(surprises))
    judged = judged[np.argsort(series[judged], kind="stable")]
    series, surprises = series[judged], surprises[judged]
    age = np.searchsorted(series, series, "right") - 1 - np.arange(len(series))
    chance = DRIFT_FALSE_ALARMS / (len(DRIFT_WINDOWS) * max(int((age == 0).sum()), 1))
    for window in DRIFT_WINDOWS:
        drifted |= np.bincount(series, surprises * (age < window), len(drifted)) >= _too_many(window, chance)
    return drifted


def _too_many(window: int, chance: float) -> int:
    """The fewest surprises in `window` days whose binomial tail is under `chance`."""
    tail = 0.0
    for count in range(window, 0, -1):
        tail += comb(window, count) * SURPRISE_RATE**count * (1 - SURPRISE_RATE) ** (window - count)
        if tail > chance:
            return count + 1
    return 1
