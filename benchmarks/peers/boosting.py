"""mlforecast: one LightGBM model (L1, 300 trees, weekly lags, calendar) with conformal intervals."""

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean, SeasonalRollingMean
from mlforecast.target_transforms import LocalStandardScaler
from mlforecast.utils import PredictionIntervals

from benchmarks.datasets import Case
from benchmarks.peers.windows import INTERVALS, at_each_origin, deciles_of_intervals, to_nixtla, week_length
from benchmarks.scoring import Floats

CONFORMAL_WINDOWS = 4


def forecast(case: Case) -> pd.DataFrame:
    return at_each_origin(case, _predict)


def _predict(history: pd.DataFrame, ahead: pd.DatetimeIndex) -> Floats:
    week = week_length(history)
    dates = pd.DatetimeIndex(history.index.append(ahead))

    # mlforecast names each feature after its function.
    def weekday(days: "pd.Index[int]") -> Floats:
        return np.asarray(dates.day_of_week[days], float)

    def day_of_month(days: "pd.Index[int]") -> Floats:
        return np.asarray(dates.day[days], float)

    def day_of_year(days: "pd.Index[int]") -> Floats:
        return np.asarray(dates.day_of_year[days], float)

    # n_jobs=0 leaves the thread count to OpenMP: every core, unless OMP_NUM_THREADS says otherwise.
    trees = LGBMRegressor(objective="l1", n_estimators=300, learning_rate=0.05, n_jobs=0, verbosity=-1)
    model = MLForecast(
        {"LightGBM": trees},
        freq=1,
        lags=[1, *range(week, 5 * week, week)],
        lag_transforms={week: [RollingMean(4 * week), SeasonalRollingMean(week, 8)]},
        date_features=[weekday, day_of_month, day_of_year],
        target_transforms=[LocalStandardScaler()],
    )
    model.fit(to_nixtla(history), prediction_intervals=PredictionIntervals(CONFORMAL_WINDOWS, len(ahead)))
    return deciles_of_intervals(model.predict(len(ahead), level=INTERVALS), "LightGBM", history.shape[1])
