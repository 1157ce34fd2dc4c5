"""arch: GJR-GARCH(1,1) with skewed t errors, fitted once for each series."""

from typing import Any

import numpy as np
import pandas as pd
from arch import arch_model

from benchmarks.datasets import Case, to_wide
from benchmarks.peers.windows import price_table
from benchmarks.scoring import LEVELS, Floats

PERCENT = 100
PATHS = 5000


def forecast(case: Case) -> pd.DataFrame:
    prices = to_wide(case.series)
    return pd.concat(_forecast_series(case, prices[name].dropna()) for name in prices)


def _forecast_series(case: Case, price: "pd.Series[float]") -> pd.DataFrame:
    returns = PERCENT * np.diff(np.log(price.to_numpy()))
    origins = price.index.get_indexer(case.origins)
    fitted = arch_model(returns, p=1, o=1, q=1, dist="skewt").fit(last_obs=int(origins[0]), disp="off")
    variance = fitted.forecast(start=int(origins[0]) - 1).variance.to_numpy()[origins - origins[0]]
    shape = fitted.params[["eta", "lambda"]].to_numpy()
    if case.horizon == 1:
        quantiles = fitted.params["mu"] + np.sqrt(variance) * fitted.model.distribution.ppf(LEVELS, shape)
    else:
        uniform = np.random.default_rng(0).random(case.horizon * PATHS)
        shocks = np.reshape(fitted.model.distribution.ppf(uniform, shape), (case.horizon, PATHS))
        quantiles = _simulate(fitted.params, variance, shocks)
    return price_table(case, price, quantiles / PERCENT)


def _simulate(params: Any, variance: Floats, shocks: Floats) -> Floats:
    """arch's own simulation starts from every day; only the origins are needed."""
    total = np.zeros((len(variance), PATHS))
    for shock in shocks:
        error = np.sqrt(variance) * shock
        total += params["mu"] + error
        reaction = params["alpha[1]"] + params["gamma[1]"] * (error < 0)
        variance = params["omega"] + reaction * error**2 + params["beta[1]"] * variance
    return np.asarray(np.quantile(total, LEVELS, axis=1).T)
