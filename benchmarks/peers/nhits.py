"""neuralforecast: NHITS with quantile loss, stopped early on the last days of the training period."""

import numpy as np
import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.losses.pytorch import MQLoss
from neuralforecast.models import NHITS

from benchmarks.datasets import Case, to_wide
from benchmarks.peers.windows import at_each_origin, price_table, to_nixtla
from benchmarks.scoring import DECILES, LEVELS, Floats


def forecast(case: Case) -> pd.DataFrame:
    return at_each_origin(case, _predict) if case.refit else _forecast_returns(case)


def _predict(history: pd.DataFrame, ahead: pd.DatetimeIndex) -> Floats:
    horizon = len(ahead)
    model = _model(horizon, 2 * horizon, DECILES)
    model.fit(to_nixtla(history), val_size=horizon)
    return _quantiles(model.predict(), history.shape[1])


def _forecast_returns(case: Case) -> pd.DataFrame:
    """Trained once on log returns, then applied one step ahead through the test period."""
    prices = to_wide(case.series)
    returns = to_nixtla(prices.apply(np.log).diff().iloc[1:])
    table = _model(1, 60, LEVELS).cross_validation(returns, n_windows=len(case.origins), val_size=250)
    quantiles = _quantiles(table, prices.shape[1])
    return pd.concat(
        price_table(case, prices[name], part) for name, part in zip(prices, quantiles, strict=True)
    )


def _model(horizon: int, window: int, levels: Floats) -> NeuralForecast:
    net = NHITS(
        h=horizon,
        input_size=window,
        loss=MQLoss(quantiles=levels.tolist()),
        scaler_type="standard",
        max_steps=400,
        num_lr_decays=4,
        val_check_steps=25,
        early_stop_patience_steps=3,
        accelerator="cpu",
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    return NeuralForecast([net], freq=1)


def _quantiles(table: pd.DataFrame, count: int) -> Floats:
    quantiles = table.sort_values(["unique_id", "ds"]).filter(like="NHITS").to_numpy(float)
    return quantiles.reshape(count, -1, quantiles.shape[1])
