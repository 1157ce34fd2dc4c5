"""What the peers share: evenly spaced histories in, forecast tables out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.datasets import Case, to_wide
from benchmarks.scoring import DECILES, LEVELS, Floats, columns

INTERVALS = [20, 40, 60, 80]
# History (days x series) and the days ahead -> deciles (series x days ahead x 9).
Predictor = Callable[[pd.DataFrame, pd.DatetimeIndex], Floats]


def at_each_origin(case: Case, predict: Predictor) -> pd.DataFrame:
    """Fits afresh at every origin. Series that were never negative get no negative forecast."""
    wide = to_wide(case.series).reindex(case.days)
    tables = []
    for origin in case.origins:
        history = wide.loc[:origin]
        ahead = case.days[len(history) :][: case.horizon]
        deciles = np.sort(predict(history, ahead), axis=-1)
        deciles = np.maximum(deciles, np.where(history.min() >= 0, 0, -np.inf)[:, None, None])
        rows = pd.MultiIndex.from_product([wide.columns, ahead], names=["series", "date"])
        table = pd.DataFrame(deciles.reshape(len(rows), -1), rows, columns(DECILES))
        tables.append(table.reset_index().assign(origin=origin))
    return pd.concat(tables, ignore_index=True)


def week_length(history: pd.DataFrame) -> int:
    return int(pd.DatetimeIndex(history.index).day_of_week.nunique())


def to_nixtla(history: pd.DataFrame) -> pd.DataFrame:
    """Series and days by number, so that market holidays leave no holes. Gaps repeat the week before."""
    filled = history.fillna(history.shift(week_length(history))).ffill().bfill().to_numpy()
    days, count = filled.shape
    return pd.DataFrame(
        {
            "unique_id": np.arange(count).repeat(days),
            "ds": np.tile(np.arange(days), count),
            "y": filled.T.ravel(),
        }
    )


def deciles_of_intervals(table: pd.DataFrame, model: str, count: int) -> Floats:
    lower = [f"{model}-lo-{width}" for width in reversed(INTERVALS)]
    upper = [f"{model}-hi-{width}" for width in INTERVALS]
    ordered = table.sort_values(["unique_id", "ds"])[[*lower, model, *upper]]
    return ordered.to_numpy(float).reshape(count, -1, len(DECILES))


def price_table(case: Case, price: "pd.Series[float]", log_returns: Floats) -> pd.DataFrame:
    """From quantiles of the log return over the horizon, a row an origin. A last, short window is dropped."""
    origins = price.index.get_indexer(case.origins)
    whole = origins + case.horizon < len(price)
    origins = origins[whole]
    quantiles = price.to_numpy()[origins, None] * np.exp(np.sort(log_returns[whole], axis=1))
    table = pd.DataFrame(quantiles, columns=columns(LEVELS))
    return table.assign(
        series=str(price.name), origin=price.index[origins], date=price.index[origins + case.horizon]
    )
