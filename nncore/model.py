"""A served model: weights, what synthesis found, and the forecast table. Needs only NumPy and pandas."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from nncore.arrays import Floats, as_dates
from nncore.context import Context
from nncore.dataset import Dataset
from nncore.decision import k_winners
from nncore.metrics import chance_above, mean_of
from nncore.predictor import NET, Predictor
from nncore.record import Record
from nncore.rows import Rows, future_rows
from nncore.settings import Settings
from nncore.table import QUANTILE_COLUMNS


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    record: Record
    served: str  # "net", or the baseline that beat it
    predictor: Predictor
    trained_through: date
    settled: Predictor  # as of the last full fit: however often `predictor` is updated, later days are unseen
    synthesised_through: date
    chosen_through: date  # the last day that had a say in the structure
    context: Context
    live_spread: dict[str, float] = field(default_factory=dict)

    @classmethod
    def new(
        cls,
        settings: Settings,
        record: Record,
        served: str,
        predictor: Predictor,
        data: Dataset,
        chosen: date,
    ) -> "Model":
        today = data.last_date
        return cls(
            settings,
            record,
            served,
            predictor,
            today,
            predictor,
            today,
            chosen,
            Context.of(data, predictor.recipe),
        )

    def with_live_spread(self, factors: Mapping[str, float]) -> "Model":
        return replace(self, live_spread={name: float(factor) for name, factor in factors.items()})

    def dataset(self, history: pd.DataFrame) -> Dataset:
        """From one long table, which may hold drivers and inputs known ahead under their names."""
        return self.context.dataset(history)

    def predict(self, data: Dataset, baseline: bool = False) -> pd.DataFrame:
        """The forecast table from each series' last value. Series new to the model are welcome."""
        rows = future_rows(data, self.settings.horizon)
        who = self.record.verification.baseline if baseline else self.served
        spread = np.array([1.0 if baseline else self.live_spread.get(name, 1.0) for name in data.names])
        data = self.context.complete(data)
        quantiles = [
            self.predictor.quantiles(sheet, part.step, who, spread[part.series])
            for part, sheet in self.predictor.recipe.sheets(data, rows)
        ]
        return forecast_table(data, rows, np.concatenate(quantiles))

    def class_probabilities(self, data: Dataset, steps: int = 1) -> pd.DataFrame:
        """The net's classes for the first `steps` steps: `series, step, low, high, probability`."""
        rows, predictor = future_rows(data, min(steps, self.settings.horizon)), self.predictor
        sheet = predictor.recipe.sheet(self.context.complete(data), rows)
        # Drawn to whole numbers, a count's classes would have no width.
        frame = replace(predictor.frame(sheet), whole=np.zeros(len(rows)))
        edges = frame.to_values(predictor.classes.edges[None] * predictor.spread)
        count = len(predictor.classes)
        return pd.DataFrame({
            "series": np.array(data.names, object)[rows.series].repeat(count),
            "step": rows.step.repeat(count),
            "low": edges[:, :-1].ravel(),
            "high": edges[:, 1:].ravel(),
            "probability": predictor.probabilities(sheet).ravel().astype(np.float64),
        })  # fmt: skip

    def likeliest(self, data: Dataset, k: int = 1) -> pd.DataFrame:
        """Each forecast's `k` likeliest classes: `series, date, step, rank, low, high, probability`.

        Where a baseline is served, the ranges are the net's and their probabilities the baseline's.
        """
        classes, count = self.class_probabilities(data, self.settings.horizon), len(self.predictor.classes)
        table = self.predict(data)
        if self.served != NET:
            quantiles = table[QUANTILE_COLUMNS].to_numpy()
            edges = classes["high"].to_numpy().reshape(-1, count).T[:-1]
            above = np.column_stack([chance_above(edge, quantiles) for edge in edges])
            classes["probability"] = -np.diff(above, prepend=1, append=0).ravel()
        winners = k_winners(classes["probability"].to_numpy().reshape(-1, count), k)
        rows, ranks = np.indices(winners.shape).reshape(2, -1)
        chosen = classes.iloc[rows * count + winners.ravel()].reset_index(drop=True)
        chosen.insert(1, "date", table["date"].to_numpy()[rows])
        chosen.insert(3, "rank", ranks + 1)
        return chosen


def forecast_table(data: Dataset, rows: Rows, quantiles: Floats) -> pd.DataFrame:
    last = data.series.values[data.series.as_of(rows.series, rows.origin)]
    return pd.DataFrame({
        "series": pd.Index(data.names, dtype=str).take(rows.series),
        "origin": as_dates(rows.origin).astype("datetime64[ns]"),
        "date": as_dates(rows.day).astype("datetime64[ns]"),
        "step": rows.step.astype(np.int64),
        **dict(zip(QUANTILE_COLUMNS, quantiles.T, strict=True)),
        "mean": mean_of(quantiles),
        "p_up": chance_above(last, quantiles),
    })  # fmt: skip
