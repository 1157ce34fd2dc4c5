"""How every chart looks. Blue, orange and grey stay apart for colour-blind readers."""

from html import escape
from typing import Any

# Plotly's own schema as plain dicts: its validating classes are a hundred times slower to build.
Trace = dict[str, Any]
Figure = dict[str, Any]

INK = "#1c2733"
BLUE = "#1f62b0"
ORANGE = "#c2590a"
GREY = "#8793a1"
PALE_BLUE = "rgba(31,98,176,0.13)"
MID_BLUE = "rgba(31,98,176,0.24)"

_AXIS = {
    "automargin": True,
    "gridcolor": "#e9edf2",
    "zerolinecolor": GREY,
    "zerolinewidth": 1,
    "title": {"font": {"size": 12}, "standoff": 8},
}
TEMPLATE = {
    "layout": {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#46535f"},
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def label(text: str) -> str:
    """Plotly reads tags and links in any label; escaped, they stay text."""
    return escape(text, quote=False)


def line(name: str, x: object, y: object, colour: str, dash: str = "solid", **more: object) -> Trace:
    style = {"color": colour, "width": 1.7, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": style, **more}


def markers(name: str, x: object, y: object, colour: str, symbol: str, size: int = 9) -> Trace:
    style = {"color": colour, "symbol": symbol, "size": size}
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": style}


def axis(title: str, **more: object) -> dict[str, object]:
    return {"title": {"text": title}, **more}
