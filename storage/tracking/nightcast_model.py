"""The loader inside every MLflow model. It runs where only the bundled `nncore` is importable."""

from pathlib import Path
from typing import Any

import pandas as pd

from nncore.model_files import load_model


class ForecastModel:
    def __init__(self, path: Path) -> None:
        self.model = load_model(path)

    def predict(self, history: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """The forecast table from a long table `series, date, value`."""
        table = history.astype({"series": "str", "value": "float64"}).dropna(subset="value")
        table["date"] = pd.to_datetime(table["date"]).dt.normalize()
        return self.model.predict(self.model.dataset(table))


def _load_pyfunc(data_path: str) -> ForecastModel:
    return ForecastModel(Path(data_path))
