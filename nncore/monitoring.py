"""Live skill, coverage, drift and interval spread, from forecasts whose outcomes have arrived."""

from dataclasses import dataclass
from math import comb
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nncore.table import LEVELS, QUANTILE_COLUMNS

BASELINE_COLUMNS = [f"baseline_{name}" for name in QUANTILE_COLUMNS]
SCORE_COLUMNS = ["loss", "baseline_loss", "inside_80", "inside_90", "raw_inside_80", "surprise", "steps"]
WINDOW = 120  # the latest values of each series that live figures cover

DRIFT_WINDOWS = (10, 30)
DRIFT_FALSE_ALARMS = 0.001  # a night, for the whole job
SURPRISE_RATE = 0.13  # above the nominal 10%, because misses of a sound net come in clusters
MIN_SKILL_DAYS = 20
LOST_SKILL_Z = 3.0  # strict, because the test is repeated every night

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
    skill_error: float | None = None  # standard error; only for a whole job with enough days

    @property
    def lost_skill(self) -> bool:
        return self.skill_error is not None and self.skill + LOST_SKILL_Z * self.skill_error < 0


def score_days(resolved: pd.DataFrame) -> pd.DataFrame:
    """One row of scores for each series and date, from ledger rows that have an `actual`."""
    rows = resolved.sort_values("step", kind="stable")
    column = {name: rows[name].to_numpy() for name in ("actual", "spread", "q05", "q10", "q50", "q90", "q95")}
    actual = column["actual"]
    quantiles, baseline = rows[QUANTILE_COLUMNS].to_numpy(), rows[BASELINE_COLUMNS].to_numpy()
    # Known at the origin and in the forecast's units, so losses add up across series and splits.
    width = np.maximum(baseline[:, -1] - baseline[:, 0], quantiles[:, -1] - quantiles[:, 0])
    width = np.where(width > 0, width, np.nan)
    inside_90 = (column["q05"] <= actual) & (actual <= column["q95"])
    raw_actual = column["q50"] + (actual - column["q50"]) * column["spread"]
    raw_inside = (column["q10"] <= raw_actual) & (raw_actual <= column["q90"])
    on_an_edge = (actual == column["q10"]) | (actual == column["q90"])  # such as a closed shop's zero
    scores = pd.DataFrame(
        {
            "series": rows["series"].array,
            "date": rows["date"].array,
            "loss": _pinball(actual, quantiles) / width,
            "baseline_loss": _pinball(actual, baseline) / width,
            "inside_80": ((column["q10"] <= actual) & (actual <= column["q90"])).astype(float),
            "inside_90": inside_90.astype(float),
            "raw_inside_80": np.where(on_an_edge, np.nan, raw_inside),
            # Further steps share their errors with the neighbouring days, so they would raise false alarms.
            "surprise": np.where(rows["step"].to_numpy() == 1, ~inside_90, np.nan),
            "steps": 2.0 * rows["step"].to_numpy() - 1,  # averages to the horizon
        }
    )
    return scores.groupby(["series", "date"], observed=True, as_index=False).mean()


def live_scores(days: pd.DataFrame) -> tuple[LiveScores | None, dict[str, LiveScores]]:
    """The figures of the whole job and of each series. `days` is in date order within a series."""
    days = days[days["loss"].notna()]
    if days.empty:
        return None, {}
    drifted = _drifted(days)
    figures = ["loss", "baseline_loss", "inside_80", "inside_90"]
    groups = days.groupby("series", observed=True)
    means = groups[figures].mean()
    by_series = {
        str(name): LiveScores(int(count), _skill(loss, baseline), inside_80, inside_90, name in drifted)
        for name, count, (loss, baseline, inside_80, inside_90) in zip(
            means.index, groups.size(), means.to_numpy().tolist(), strict=True
        )
    }
    # Series that move together hold only as much evidence as they have days.
    daily = days.groupby("date")[figures].mean().to_numpy()
    loss, baseline, inside_80, inside_90 = daily.mean(axis=0).tolist()
    error = _skill_error(daily[:, 1] - daily[:, 0], baseline, float(days["steps"].mean()))
    job = LiveScores(len(daily), _skill(loss, baseline), inside_80, inside_90, bool(drifted), error)
    return job, by_series


def spread_factors(days: pd.DataFrame) -> dict[str, float]:
    """How far to widen each series' raw intervals so that 80% of outcomes fall in the 80% one.

    A series' coverage is shrunk towards the job's, and the job's towards 80%.
    """
    days = days[days["raw_inside_80"].notna()]
    if days.empty:
        return {}
    overlap = float(np.sqrt(days["steps"].mean()))  # overlapping forecasts are not independent evidence
    daily = days.groupby("date")["raw_inside_80"].mean()
    prior = JOB_PRIOR_DAYS * overlap
    job = (daily.sum() + 0.8 * prior) / (len(daily) + prior)
    groups = days.groupby("series", observed=True)["raw_inside_80"]
    gap = (groups.sum() - daily.mean() * groups.size()) / (groups.size() + SERIES_PRIOR_DAYS * overlap)
    z = NormalDist().inv_cdf
    return {
        str(name): round(min(max(z(0.9) / z((1 + coverage) / 2), SPREAD_LIMITS[0]), SPREAD_LIMITS[1]), 4)
        for name, coverage in (job + gap).clip(0.05, 0.99).items()
    }


def _pinball(actual: NDArray[np.float64], quantiles: NDArray[np.float64]) -> NDArray[np.float64]:
    miss = actual[:, None] - quantiles
    return np.asarray(np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean(axis=1))


def _skill(loss: float, baseline_loss: float) -> float:
    return 1 - loss / baseline_loss if baseline_loss > 0 else 0.0


def _skill_error(gains: NDArray[np.float64], baseline_loss: float, horizon: float) -> float | None:
    """Newey-West standard error of the skill, over as many lags as forecasts overlap."""
    lags = max(round(horizon), 5)
    if len(gains) < max(MIN_SKILL_DAYS, 2 * lags) or baseline_loss <= 0:
        return None
    sums = np.convolve(gains - gains.mean(), np.ones(lags))
    return float(np.sqrt((sums**2).sum() / lags) / len(gains) / baseline_loss)


def _drifted(days: pd.DataFrame) -> set[str]:
    """Series with more outcomes outside the 90% interval than chance gives any series of the job."""
    days = days[days["surprise"].notna()]
    groups = days.groupby("series", observed=True)
    age = groups.cumcount(ascending=False)
    chance = DRIFT_FALSE_ALARMS / (len(DRIFT_WINDOWS) * max(groups.ngroups, 1))
    drifted: set[str] = set()
    for window in DRIFT_WINDOWS:
        surprises = days[age < window].groupby("series", observed=True)["surprise"].sum()
        drifted.update(surprises.index[surprises >= _too_many(window, chance)])
    return drifted


def _too_many(window: int, chance: float) -> int:
    """The fewest surprises in `window` days whose binomial tail is under `chance`."""
    tail = 0.0
    for count in range(window, 0, -1):
        tail += comb(window, count) * SURPRISE_RATE**count * (1 - SURPRISE_RATE) ** (window - count)
        if tail > chance:
            return count + 1
    return 1
