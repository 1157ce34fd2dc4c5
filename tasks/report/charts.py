"""Charts of one series: its forecast, and past forecasts against what happened."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tasks.report import theme
from tasks.report.theme import Figure, Trace, line, markers

if TYPE_CHECKING:
    import plotly.graph_objects as go

# One series' rows of a table, column by column.
Columns = Mapping[str, NDArray[Any]]

MAX_PANELS = 12
MAX_OUTCOMES = 250
_THINNEST_BAR = 1 / 80  # of the chart's width
_BANDS = (("98% range", "q01", "q99", theme.PALE_BLUE), ("80% range", "q10", "q90", theme.MID_BLUE))
_TIME_LAYOUT = {
    "hovermode": "x unified",
    "xaxis": {"type": "date", "hoverformat": "%a %e %b %Y"},
    "yaxis": {"hoverformat": ",.6~r", "zeroline": False},
}


def columns_of(table: pd.DataFrame) -> Columns:
    return {name: table[name].to_numpy() for name in table.columns if name != "series"}


def history_days(horizon: int) -> int:
    """Enough history to judge the forecast by, and little enough that the fan is visible."""
    return min(max(30, 4 * horizon), max(400, horizon))


def fan(history: Columns, forecast: Columns) -> Figure:
    shown = history_days(len(forecast["date"]))
    dates, values = history["date"][-shown:], history["value"][-shown:]
    # The fan opens from the last known value, so that a one-day forecast has a shape too.
    opened = {name: np.concatenate([values[-1:], forecast[name]]) for name in ("q01", "q10", "q90", "q99")}
    ahead = np.concatenate([dates[-1:], forecast["date"]])
    median = line("Forecast", forecast["date"], forecast["q50"], theme.BLUE)
    if len(forecast["date"]) <= 14:
        median |= {"mode": "lines+markers", "marker": {"size": 6, "symbol": "diamond"}}
    if len(forecast["date"]) <= 2:  # so narrow a fan is hard to see
        above, below = forecast["q90"] - forecast["q50"], forecast["q50"] - forecast["q10"]
        median["error_y"] = {"array": above, "arrayminus": below, "symmetric": False, "thickness": 1.7}
    traces = [*_bands(ahead, opened), line("History", dates, values, theme.INK), median]
    return {"data": traces, "layout": _TIME_LAYOUT}


def outcomes(past: Columns) -> Figure:
    """`past` holds forecasts with their `actual`; each day shows the last one issued for it."""
    order = np.lexsort((past["step"], past["date"]))
    order = order[np.isfinite(past["actual"][order])]
    rows = order[np.unique(past["date"][order], return_index=True)[1]][-MAX_OUTCOMES:]
    shown = {name: past[name][rows] for name in ("date", "actual", "q01", "q10", "q50", "q90", "q99")}
    dates, actual = shown["date"], shown["actual"]
    missed = (actual < shown["q10"]) | (actual > shown["q90"])
    traces = [
        *_bands(dates, shown),
        line("Forecast", dates, shown["q50"], theme.BLUE),
        markers("Outcome", dates[~missed], actual[~missed], theme.INK, "circle", 5),
        markers("Outside 80%", dates[missed], actual[missed], theme.ORANGE, "x", 7),
    ]
    return {"data": traces, "layout": _TIME_LAYOUT}


def _bands(dates: NDArray[Any], quantiles: Columns) -> list[Trace]:
    traces: list[Trace] = []
    for name, low, high, colour in _BANDS:
        edge: Trace = {"type": "scatter", "mode": "lines", "x": dates, "line": {"width": 0}}
        edge["legendgroup"] = name
        top = {"name": name, "y": quantiles[high], "fill": "tonexty", "fillcolor": colour}
        traces += [
            edge | {"y": quantiles[low], "showlegend": False, "hovertemplate": _hover(f"{name} from")},
            edge | top | {"hovertemplate": _hover(f"{name} up to")},
        ]
    return traces


def _hover(words: str) -> str:
    return words + " %{y}<extra></extra>"


def class_chances(classes: Columns, last_value: float) -> Figure | None:
    """Classes differ in width, so a bar's area, not its height, is the probability."""
    bounded = np.isfinite(classes["high"] - classes["low"])
    edges = np.append(classes["low"][bounded][:1], classes["high"][bounded])
    if not bounded.any() or edges[0] == edges[-1]:
        return None
    below = np.append(0, np.cumsum(classes["probability"][bounded]))
    # The outer classes are wide and nearly empty, and would squeeze the rest.
    shown = np.interp([0.003, 0.997], below / below[-1], edges)
    left, right = float(min(shown[0], last_value)), float(max(shown[1], last_value))
    kept = _spaced(edges, _THINNEST_BAR * (right - left or edges[-1] - edges[0]))
    low, high, chance = edges[kept[:-1]], edges[kept[1:]], np.diff(below[kept])
    bars = {
        "type": "bar",
        "x": (low + high) / 2,
        "y": chance / (high - low),
        "width": high - low,
        "customdata": chance,
        "hovertemplate": "around %{x:,.5~r}: %{customdata:.1%}<extra></extra>",
        "marker": {"color": "#8fb1d8", "line": {"color": "white", "width": 0.5}},
    }
    last = {"type": "line", "x0": last_value, "x1": last_value, "y0": 0, "y1": 1, "yref": "paper"}
    margin = (right - left) / 20
    layout = {
        "xaxis": theme.axis("Next value (dashed: the last one)", range=[left - margin, right + margin]),
        "yaxis": {"visible": False},
        "shapes": [last | {"line": {"color": theme.INK, "dash": "dash", "width": 1.2}}],
    }
    return {"data": [bars], "layout": layout}


def _spaced(edges: NDArray[Any], gap: float) -> list[int]:
    """Which edges to draw. Classes pile up at zero sales, and a hair-thin bar would flatten all others."""
    kept = [0]
    for index in range(1, len(edges) - 1):
        if min(edges[index] - edges[kept[-1]], edges[-1] - edges[index]) >= gap:
            kept.append(index)
    return [*kept, len(edges) - 1]


def fan_chart(history: pd.DataFrame, forecast: pd.DataFrame) -> "go.Figure":
    """A Plotly figure with a panel for each of the first twelve series in `forecast`."""
    from plotly.subplots import make_subplots

    names = list(forecast["series"].unique()[:MAX_PANELS])
    figure = make_subplots(rows=len(names), subplot_titles=[theme.label(name) for name in names])
    for row, name in enumerate(names, start=1):
        known = history[history["series"] == name].sort_values("date")
        traces = fan(columns_of(known), columns_of(forecast[forecast["series"] == name]))["data"]
        if row > 1:
            traces = [trace | {"showlegend": False} for trace in traces]
        figure.add_traces(traces, rows=row, cols=1)
    figure.update_xaxes(_TIME_LAYOUT["xaxis"]).update_yaxes(_TIME_LAYOUT["yaxis"])
    return figure.update_layout(
        template=theme.TEMPLATE,
        hovermode=_TIME_LAYOUT["hovermode"],
        height=140 + 260 * len(names),
        margin={"t": 40},
        legend={"yref": "container", "y": 0},
    )
