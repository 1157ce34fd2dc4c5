"""Scores of a forecast table against a case. Shares no code with the product's own metrics."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import Case, to_wide

LEVELS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
DECILES = LEVELS[2:-2]
BASELINE_DAYS = 250

Floats = NDArray[np.float64]
Scores = dict[str, float]


def columns(levels: Floats) -> list[str]:
    return [f"q{round(level * 100):02d}" for level in levels]


def pinball(actual: Floats, quantiles: Floats, levels: Floats) -> Floats:
    """The loss of each row, averaged over the levels."""
    miss = actual[:, None] - quantiles
    return np.asarray(np.maximum(levels * miss, (levels - 1) * miss).mean(axis=1))


def score_prices(case: Case, forecast: pd.DataFrame) -> Scores:
    """On log returns over the whole horizon; ratios are geometric means over the series.

    `loss` is the pinball loss over that of the last 250 returns' quantiles, `rmse` the median's error
    over that of "no change".
    """
    window_ends = case.days[case.days > case.origins[0]][case.horizon - 1 :: case.horizon]
    rows = _tested_rows(case, forecast, LEVELS, window_ends)
    prices = to_wide(case.series).apply(np.log)
    shares = pd.DataFrame(
        [
            _score_share(prices[str(name)].dropna(), part, case.horizon)
            for name, part in rows.groupby("series")
        ]
    )
    return {
        "loss": float(np.exp(np.log(shares["loss"]).mean())),
        "coverage90": float(rows["value"].between(rows["q05"], rows["q95"]).mean()),
        "rmse": float(np.exp(np.log(shares["rmse"]).mean())),
    }


def score_amounts(case: Case, forecast: pd.DataFrame) -> Scores:
    """`wql` pools all rows (the NN5 figure); `series_wql` averages each series' own (the panels' figure)."""
    rows = _tested_rows(case, forecast, DECILES, case.days[case.days > case.origins[0]])
    actual = rows["value"].to_numpy()
    parts = pd.DataFrame(
        {
            "loss": 2 * pinball(actual, rows[columns(DECILES)].to_numpy(), DECILES),
            "size": np.abs(actual),
            "miss": np.abs(actual - rows["q50"].to_numpy()),
        }
    )
    series = parts.groupby(rows["series"].to_numpy()).mean()
    weekly_naive_miss = to_wide(case.history()).asfreq("D").diff(7).abs().mean()
    return {
        "mase": float((series["miss"] / weekly_naive_miss).mean()),
        "wql": float(parts["loss"].mean() / parts["size"].mean()),
        "series_wql": float((series["loss"] / series["size"]).mean()),
        "coverage80": float(rows["value"].between(rows["q10"], rows["q90"]).mean()),
    }


def _score_share(log_price: "pd.Series[float]", rows: pd.DataFrame, horizon: int) -> Scores:
    returns = log_price.diff(horizon).to_numpy(float)
    targets = log_price.index.get_indexer(pd.Index(rows["date"]))
    origins = targets - horizon
    actual = returns[targets]
    quantiles = np.log(rows[columns(LEVELS)].to_numpy()) - log_price.to_numpy()[origins, None]
    recent = returns[origins[:, None] - np.arange(BASELINE_DAYS)]
    baseline = np.quantile(recent, LEVELS, axis=1).T
    median = quantiles[:, columns(LEVELS).index("q50")]
    return {
        "loss": float(pinball(actual, quantiles, LEVELS).mean() / pinball(actual, baseline, LEVELS).mean()),
        "rmse": float(np.sqrt(np.mean((actual - median) ** 2) / np.mean(actual**2))),
    }


def _tested_rows(case: Case, forecast: pd.DataFrame, levels: Floats, days: pd.DatetimeIndex) -> pd.DataFrame:
    """Every tested day beside its forecast. A skipped day or a late origin is refused."""
    origins = case.origins
    tested = case.series[case.series["date"].isin(days)]
    given = forecast.astype({"series": str, "date": "datetime64[ns]", "origin": "datetime64[ns]"})
    rows = tested.merge(
        given[["series", "date", "origin", *columns(levels)]], "left", ["series", "date"], validate="1:1"
    )
    if missing := int((~np.isfinite(rows[columns(levels)])).any(axis=1).sum()):
        raise ValueError(f"{case.name}: {missing} of {len(rows)} tested days have no forecast")
    # Compared in observed days: a Saturday origin knows no more than Friday's.
    seen = case.days.searchsorted(rows["origin"], side="right") - 1
    allowed = origins[origins.searchsorted(rows["date"]) - 1]
    if late := int((case.days[seen] > allowed).sum()):
        raise ValueError(f"{case.name}: {late} forecasts start later than the protocol allows")
    return rows
