"""Live skill, coverage, drift and interval spread, from forecasts whose outcomes have arrived."""

from dataclasses import dataclass, replace
from math import comb
from statistics import NormalDist

import numpy as np
import pandas as pd

from nncore.metrics import pinball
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
            "loss": pinball(actual, quantiles) / width,
            "baseline_loss": pinball(actual, baseline) / width,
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
    groups = days.groupby("series", observed=True)
    means = groups[_FIGURES].mean()
    by_series = {
        str(name): LiveScores(int(count), _skill(loss, baseline), inside_80, inside_90, name in drifted)
        for name, count, (loss, baseline, inside_80, inside_90) in zip(
            means.index, groups.size(), means.to_numpy().tolist(), strict=True
        )
    }
    return _job_scores(days, bool(drifted)), by_series


def _job_scores(days: pd.DataFrame, drifted: bool) -> LiveScores:
    loss, baseline, inside_80, inside_90 = days[_FIGURES].mean().tolist()
    count, horizon = days["date"].nunique(), round(days["steps"].mean())
    scores = LiveScores(count, _skill(loss, baseline), inside_80, inside_90, drifted)
    if count < max(MIN_SKILL_DAYS, 2 * horizon) or baseline <= 0:
        return scores
    gains = (days["baseline_loss"] - days["loss"]).to_numpy() / baseline
    gain = mean_gain(gains, days["date"].to_numpy().astype(np.int64), horizon)
    return replace(scores, skill_margin=gain.margin, lost_skill=gain.p_value > 1 - LOST_SKILL_P)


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


def _skill(loss: float, baseline_loss: float) -> float:
    return 1 - loss / baseline_loss if baseline_loss > 0 else 0.0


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
