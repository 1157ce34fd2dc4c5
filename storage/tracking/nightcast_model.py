"""The loader inside every MLflow model. It runs where only the bundled `nncore` is importable."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from nncore.model_files import load_model
from nncore.screening import screen


class ForecastModel:
    def __init__(self, path: Path) -> None:
        self.model = load_model(path)

    def predict(self, history: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """The forecast table from a long table `series, date, value`.

        Series that a night would leave out are left out, or they would change the others' numbers.
        """
        data, problems = screen(
            self.model.dataset(pd.DataFrame(history)), self.model.settings, training=False
        )
        for name, reason in problems.items():
            warnings.warn(f"{name}: {reason}", stacklevel=2)
        return self.model.predict(data)


def _load_pyfunc(data_path: str) -> ForecastModel:
    return ForecastModel(Path(data_path))
