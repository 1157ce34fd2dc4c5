"""statsforecast: AutoETS with a weekly season."""

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS

from benchmarks.datasets import Case
from benchmarks.peers.windows import INTERVALS, at_each_origin, deciles_of_intervals, to_nixtla, week_length
from benchmarks.scoring import Floats


def forecast(case: Case) -> pd.DataFrame:
    return at_each_origin(case, _predict)


def _predict(history: pd.DataFrame, ahead: pd.DatetimeIndex) -> Floats:
    models = StatsForecast([AutoETS(season_length=week_length(history))], freq=1)
    table = models.forecast(df=to_nixtla(history), h=len(ahead), level=INTERVALS)
    return deciles_of_intervals(table, "AutoETS", history.shape[1])
