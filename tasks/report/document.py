"""One self-contained HTML page about a model and its forecasts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import pandas as pd
from jinja2 import Template
from markupsafe import Markup

from nncore.dataset import Dataset
from nncore.model import Model
from nncore.monitoring import LiveScores
from tasks.report import diagnostics, markup
from tasks.report.panels import series_panels
from tasks.report.verdict import verdict

if TYPE_CHECKING:
    from nncore.backtest import Backtest

MAX_PROBLEMS = 500


@dataclass(frozen=True)
class Standing:
    """What a night knows and a single forecast does not."""

    version: int
    decision: str
    live: LiveScores | None
    warnings: list[str]
    concerns: Mapping[str, str]  # by series


def render_report(
    title: str,
    model: Model,
    data: Dataset,
    table: pd.DataFrame,
    problems: Mapping[str, str],
    backtest: "Backtest | None" = None,
    standing: Standing | None = None,
) -> str:
    """`table` is the model's forecast from `data` or, with a backtest, that backtest's forecasts."""
    verification = model.record.verification if backtest is None else backtest.verification
    tested = None if backtest is None else backtest.table.assign(actual=backtest.actual)
    if backtest is not None:
        table = model.predict(data := data.select(table["series"].unique().tolist()))
    concerns = standing.concerns if standing else problems
    return _template().render(
        title=title,
        model=model,
        record=model.record,
        verification=verification,
        verdict=verdict(verification, model.served),
        standing=standing,
        is_backtest=backtest is not None,
        last_date=data.last_date,
        horizon=int(table["step"].max()),
        series_count=table["series"].nunique(),
        panels=series_panels(model, data, table, verification.skill_by_series, concerns, tested),
        problems=list(problems.items())[:MAX_PROBLEMS],
        problem_count=len(problems),
        diagnostics=diagnostics,
        charts=markup.Charts(),
        plotly=markup.packed_plotly(),
        style=Markup((markup.STATIC / "style.css").read_text(encoding="utf-8")),
        script=Markup((markup.STATIC / "charts.js").read_text(encoding="utf-8")),
    )


@cache
def _template() -> Template:
    return markup.environment().get_template("report.html")
