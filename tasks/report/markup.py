"""Templates, number formats and the packing of charts into a page."""

import base64
import gzip
import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from numpy.typing import NDArray

from tasks.report.theme import TEMPLATE, Figure

STATIC = Path(__file__).with_name("static")
NO_FIGURE = "\N{EN DASH}"


def environment(*folders: Path) -> Environment:
    """Templates from `folders` and the shared ones. Everything written into them is escaped."""
    loader = FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    for form in (amount, likely_range, percent, chance, fixed, counted):
        templates.filters[form.__name__] = form
    return templates


def amount(value: float | None, beside: float = 0.0) -> str:
    """A value to five significant digits or the whole number, and no finer than a larger one `beside` it."""
    if value is None or not math.isfinite(value):
        return NO_FIGURE
    size = max(abs(value), abs(beside))
    if not 1e-6 < size < 1e15:
        return f"{value:.5g}"
    return f"{value:z,.{max(0, 4 - math.floor(math.log10(size)))}f}"


def likely_range(forecast: Mapping[str, float]) -> str:
    """The 80% range of one row of a forecast table."""
    low, high = forecast["q10"], forecast["q90"]
    return f"{amount(low, high)} \N{EN DASH} {amount(high, low)}"


def fixed(value: float | None, form: str = ",.3f") -> str:
    return NO_FIGURE if value is None or not math.isfinite(value) else format(value, form)


def percent(value: float | None, digits: int = 0, signed: bool = False) -> str:
    return fixed(value, f"{'+' * signed}z.{digits}%")


def chance(value: float | None) -> str:
    """A probability that never reads as certain."""
    return {"0%": "<1%", "100%": ">99%"}.get(text := percent(value), text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Charts:
    """Collects a page's figures while it renders; `static/charts.js` draws them as they come into view."""

    def __init__(self) -> None:
        self._figures: list[Figure] = []

    @property
    def count(self) -> int:
        return len(self._figures)

    def place(self, figure: Figure, description: str) -> Markup:
        self._figures.append(figure)
        holder = Markup('<div class="chart" role="img" aria-label="{}" data-figure="{}"></div>')
        return holder.format(description, len(self._figures) - 1)

    def packed(self) -> Markup:
        text = figures_json({"template": TEMPLATE, "figures": self._figures})
        return _packed(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def figures_json(figures: object) -> str:
    return json.dumps(figures, default=_typed_array, allow_nan=False)


def _typed_array(values: NDArray[Any]) -> dict[str, str]:
    """Plotly's binary form. Dates are milliseconds, which a date axis takes as they are."""
    if values.dtype.kind == "M":
        dtype, values = "f8", values.astype("datetime64[ms]").astype("<f8")
    else:
        dtype, values = "f4", values.astype("<f4")
    return {"dtype": dtype, "bdata": base64.b64encode(values.tobytes()).decode()}


@cache
def gzipped_plotly() -> bytes:
    """The script from the installed Plotly package: a third of its size, and no network needed."""
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return gzip.compress(Path(str(script)).read_bytes(), compresslevel=1, mtime=0)


def packed_plotly() -> Markup:
    return _packed(gzipped_plotly())


def _packed(compressed: bytes) -> Markup:
    return Markup(base64.b64encode(compressed).decode())
