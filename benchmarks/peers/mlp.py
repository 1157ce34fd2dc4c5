"""scikit-learn: the textbook 10-9-1 net on min-max-scaled closes, with its training errors as the spread."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.neural_network import MLPRegressor

from benchmarks.datasets import Case, to_wide
from benchmarks.peers.windows import price_table
from benchmarks.scoring import LEVELS

WINDOW = 10


def forecast(case: Case) -> pd.DataFrame:
    prices = to_wide(case.series)
    return pd.concat(_forecast_series(case, prices[name].dropna()) for name in prices)


def _forecast_series(case: Case, price: "pd.Series[float]") -> pd.DataFrame:
    seen = price.loc[: case.train_until].to_numpy()
    low, span = seen.min(), np.ptp(seen)
    windows = sliding_window_view((price.to_numpy() - low) / span, WINDOW + 1)
    inputs, targets, cut = windows[:, :-1], windows[:, -1], len(seen) - WINDOW
    net = MLPRegressor(hidden_layer_sizes=(9,), random_state=0).fit(inputs[:cut], targets[:cut])
    predicted = net.predict(inputs)
    spread = np.quantile((targets - predicted)[:cut], LEVELS)
    quantiles = low + span * (predicted[cut:, None] + spread)
    last = price.to_numpy()[len(seen) - 1 : -1, None]
    return price_table(case, price, np.log(np.maximum(quantiles / last, 0.01)))
