"""The two table shapes: `series, date, value` in, and the forecast table out."""

import numpy as np

SERIES_COLUMNS = ["series", "date", "value"]
LEVELS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
QUANTILE_COLUMNS = [f"q{round(level * 100):02d}" for level in LEVELS]
MEDIAN = QUANTILE_COLUMNS.index("q50")
FORECAST_COLUMNS = ["series", "origin", "date", "step", *QUANTILE_COLUMNS, "mean", "p_up"]
