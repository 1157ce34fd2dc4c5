"""The report's panel for each series, those that need attention first."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nncore.dataset import Dataset
from nncore.model import Model
from tasks.report import charts
from tasks.report.charts import Columns
from tasks.report.theme import Figure

MAX_PANELS = 500
# At worst five bytes a number in the page: with Plotly's 2.2 MB and the text, under 5 MB.
MAX_NUMBERS = 300_000
_NOTABLE_LOSS = -0.05


@dataclass(frozen=True)
class Panel:
    name: str
    attention: str
    skill: float | None
    last_value: float
    first_step: Mapping[str, float]
    fan: Figure
    classes: Figure | None
    outcomes: Figure | None


def series_panels(
    model: Model,
    data: Dataset,
    forecast: pd.DataFrame,
    skills: Mapping[str, float],
    problems: Mapping[str, str],
    tested: pd.DataFrame | None,
) -> list[Panel]:
    """As many panels as the page has room for. `tested` is a backtest's forecasts with `actual`."""
    horizon = int(forecast["step"].max())
    recent = charts.history_days(horizon)
    numbers = recent + 5 * horizon + 160 + (0 if tested is None else 6 * charts.MAX_OUTCOMES)
    names = sorted(
        map(str, forecast["series"].unique()),
        key=lambda name: (name not in problems, np.nan_to_num(skills.get(name, 0.0)), name),
    )[: min(MAX_PANELS, max(1, MAX_NUMBERS // numbers))]
    history, ahead = _split(data.table(last=recent), names), _split(forecast, names)
    classes = _split(model.class_probabilities(data, steps=1), names) if model.served == "net" else {}
    past = {} if tested is None else _split(tested, names)
    panels = []
    for name in names:
        last_value = float(history[name]["value"][-1])
        panel = Panel(
            name=name,
            attention=problems.get(name) or _poor_skill(skills.get(name), model.served),
            skill=skills.get(name),
            last_value=last_value,
            first_step={key: float(ahead[name][key][0]) for key in ("q10", "q50", "q90", "p_up")},
            fan=charts.fan(history[name], ahead[name]),
            classes=charts.class_chances(classes[name], last_value) if name in classes else None,
            outcomes=charts.outcomes(past[name]) if name in past else None,
        )
        panels.append(panel)
    return panels


def _poor_skill(skill: float | None, served: str) -> str:
    if served == "net" and skill is not None and skill < _NOTABLE_LOSS:
        return f"The net was {-skill:.0%} less accurate than the baseline on this series."
    return ""


def _split(table: pd.DataFrame, names: list[str]) -> dict[str, Columns]:
    """Each named series' rows as arrays: a pandas call for each series would take seconds."""
    chosen = table[table["series"].isin(names)]
    columns = charts.columns_of(chosen)
    groups = chosen.groupby("series", observed=True, sort=False).indices
    return {str(name): {key: each[rows] for key, each in columns.items()} for name, rows in groups.items()}
