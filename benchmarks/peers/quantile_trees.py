"""LightGBM: a model for each quantile of the scaled return, on volatility and momentum inputs."""

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from benchmarks.datasets import Case, to_wide
from benchmarks.peers.windows import price_table
from benchmarks.scoring import LEVELS

WARM_UP_DAYS = 60


def forecast(case: Case) -> pd.DataFrame:
    prices = to_wide(case.series)
    returns = prices.apply(np.log).diff()
    size = {life: returns.abs().ewm(halflife=life).mean() + 1e-6 for life in (1, 3, 8, 21, 60, 250)}
    scale = (size[8] + size[60]) / 2
    features = [(average / scale).apply(np.log) for average in size.values()]
    features += [returns.ewm(halflife=life).mean() / scale for life in (2, 8, 30)]
    features += [returns / scale, returns.shift() / scale]
    inputs = np.stack(features, axis=-1)  # days x series x inputs
    market = inputs[..., [0, 1, 6, 9]].mean(axis=1, keepdims=True).repeat(prices.shape[1], axis=1)
    inputs = np.concatenate([inputs, market], axis=-1)
    first = prices.index.get_indexer(case.origins)[0]
    training, tested = (
        part.reshape(-1, inputs.shape[-1]) for part in (inputs[WARM_UP_DAYS:first], inputs[first:-1])
    )
    targets = (returns.shift(-1) / scale).to_numpy()[WARM_UP_DAYS:first].ravel()
    scaled = np.stack([_trees(level).fit(training, targets).predict(tested) for level in LEVELS], axis=-1)
    quantiles = scaled.reshape(-1, prices.shape[1], len(LEVELS)) * scale.to_numpy()[first:-1, :, None]
    return pd.concat(price_table(case, prices[name], quantiles[:, at]) for at, name in enumerate(prices))


def _trees(level: float) -> LGBMRegressor:
    return LGBMRegressor(
        objective="quantile",
        alpha=level,
        learning_rate=0.05,
        num_leaves=15,
        min_child_samples=200,
        n_jobs=0,
        verbosity=-1,
    )
