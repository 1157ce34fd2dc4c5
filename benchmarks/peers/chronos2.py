"""Chronos-2, zero-shot, each series on its own whole history."""

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline

from benchmarks.datasets import Case
from benchmarks.peers.windows import at_each_origin
from benchmarks.scoring import DECILES, Floats

# Loaded on import, which is not timed.
PIPELINE = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def forecast(case: Case) -> pd.DataFrame:
    return at_each_origin(case, _predict)


def _predict(history: pd.DataFrame, ahead: pd.DatetimeIndex) -> Floats:
    series = list(history.to_numpy(np.float32).T.copy())
    quantiles, _ = PIPELINE.predict_quantiles(series, len(ahead), quantile_levels=DECILES.tolist())
    return np.stack([part[0].numpy() for part in quantiles]).astype(float)
