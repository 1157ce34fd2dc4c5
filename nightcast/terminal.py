"""What the commands print."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from nncore.model import Model
    from nncore.record import Verification

MOST_LINES = 24
_PROBLEMS_SHOWN = 10
_OLD_AFTER_DAYS = 7
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

# Users' text is neither markup nor emoji codes.
console = Console(markup=False, emoji=False, highlight=False)
_errors = Console(stderr=True, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """Names must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(text: str, style: str | None = None) -> None:
    console.print(printable(text), style=style, soft_wrap=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner in a terminal; in a log, a line for each step."""
    if not _errors.is_terminal:
        yield lambda step: _errors.print(printable(step), soft_wrap=True)
        return
    with _errors.status("Starting") as status:
        yield lambda step: status.update(Text(printable(step)))


@contextmanager
def fitting() -> Iterator[Callable[[str], None]]:
    """`progress` for a `Forecaster`, whose warnings would repeat what `show_problems` prints."""
    from nightcast.forecaster import DataWarning

    with warnings.catch_warnings(action="ignore", category=DataWarning), progress() as show:
        show("Reading")
        yield show


def show_table(headers: Sequence[str], lines: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for number, header in enumerate(headers):
        table.add_column(header, justify="left" if number < text_columns else "right", overflow="fold")
    for line in lines:
        table.add_row(*map(printable, line))
    console.print(table)


def show_problems(problems: Mapping[str, str]) -> None:
    for name, reason in list(problems.items())[:_PROBLEMS_SHOWN]:
        say(f"{name}: {reason}", "yellow")
    if len(problems) > _PROBLEMS_SHOWN:
        say(
            f"{len(problems) - _PROBLEMS_SHOWN:,} more series have problems; the report lists them.", "yellow"
        )


def show_forecast(table: "pd.DataFrame", model: "Model") -> None:
    from tasks.report.verdict import verdict

    shown = table if len(table) <= MOST_LINES else table[table["step"].isin([1, table["step"].max()])]
    verification = model.record.verification
    shown, lines = shown.head(MOST_LINES), []
    narrowest = (shown["q95"] - shown["q05"]).groupby(shown["series"]).min()
    for row in shown.to_dict("records"):
        number = _number_format(narrowest[row["series"]])
        skill = verification.skill_by_series.get(row["series"]) if model.served == "net" else None
        lines.append([
            row["series"],
            f"{row['date']:%Y-%m-%d}",
            f"{row['q50']:{number}}",
            f"{row['q05']:{number}} to {row['q95']:{number}}",
            f"{min(max(row['p_up'], 0.01), 0.99):.0%}",
            "-" if skill is None else f"{skill:+.1%}",
        ])  # fmt: skip
    show_table(["Series", "Date", "Forecast", "90% interval", "Rise", "Skill"], lines, text_columns=2)
    if len(lines) < len(table):
        say(f"Showing {len(lines)} of {len(table):,} forecasts.")
    say(describe(model))
    say(verdict(verification, model.served))


def show_likeliest(ranges: "pd.DataFrame") -> None:
    lines = []
    for row in ranges.head(MOST_LINES).to_dict("records"):
        number = _number_format(row["high"] - row["low"])
        span = f"{row['low']:{number}} to {row['high']:{number}}"
        lines.append([row["series"], f"{row['date']:%Y-%m-%d}", span, f"{row['probability']:.0%}"])
    show_table(["Series", "Date", "Likeliest range", "Chance"], lines, text_columns=2)


def show_age(table: "pd.DataFrame") -> None:
    """Series are stale only beside fresher ones, so a whole old file needs the clock."""
    if (date.today() - table["date"].max().date()).days > _OLD_AFTER_DAYS:
        say(
            f"The data ends on {table['origin'].max():%Y-%m-%d}, so these days have already passed.", "yellow"
        )


def show_scores(verification: "Verification") -> None:
    def figure(value: float | None, style: str) -> str:
        return "-" if value is None else format(value, style)

    show_table(
        ["Forecaster", "Pinball", "MASE", "NMSE, 1 step", "In 80%", "In 90%", "Direction"],
        [
            [
                name,
                *(figure(value, ".4f") for value in (found.pinball, found.mase, found.nmse_one_step)),
                *(figure(value, ".1%") for value in (found.coverage_80, found.coverage_90, found.direction)),
            ]
            for name, found in verification.scores.items()
        ],
    )


def describe(model: "Model") -> str:
    record = model.record
    how = "chosen from the data" if model.settings.kind == "auto" else "as set"
    sizes = model.predictor.nets[0].outline
    outside = [
        f"{found.group} saves {found.worth:.1%}" if found.kept else f"{found.group} dropped"
        for found in record.inputs
        if found.is_driver
    ]
    return "; ".join([f"Kind: {record.kind} ({how})", f"net: {sizes}", *outside[:_PROBLEMS_SHOWN]]) + "."


def _number_format(width: float) -> str:
    """Three digits of the interval's width: more would be noise."""
    exponent = int(f"{width:e}".partition("e")[2]) if width > 0 else 0
    return f",.{min(max(2 - exponent, 0), 12)}f"
