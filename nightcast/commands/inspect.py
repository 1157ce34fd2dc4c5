"""`nightcast inspect`: how a file was read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightcast.commands.flag_groups import flag_groups
from nightcast.commands.reading_options import read_options

if TYPE_CHECKING:
    from storage.files import Reading, ReadOptions
    from storage.files.inspection import Summary

_MOST_SERIES = 50
_MOST_FINDINGS = 3


@flag_groups(options=read_options)
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table, a zip archive or a folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every series.")] = False,
    *,
    options: "ReadOptions",
) -> None:
    """Show how a file was read, with its gaps and suspect jumps."""
    import json
    from dataclasses import asdict

    from storage.files import read_series
    from storage.files.inspection import summarise

    reading = read_series(file, options)
    summaries = summarise(reading)
    if as_json:
        found = {"series": list(map(asdict, summaries)), "notes": reading.notes, "problems": reading.problems}
        print(json.dumps(found, indent=2))
    else:
        _show(reading, summaries)


def _show(reading: "Reading", summaries: list["Summary"]) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from nightcast.terminal import console, printable

    numbers = ("Count", "From", "First", "To", "Last", "Missing")
    table = Table(
        Column("Series", overflow="fold"),
        *(Column(title, justify="right", no_wrap=True) for title in numbers),
        box=None,
        pad_edge=False,
    )
    shown = summaries[:_MOST_SERIES]
    for s in shown:
        ends = (s.first_date, f"{s.first_value:.10g}", s.last_date, f"{s.last_value:.10g}")
        table.add_row(Text(printable(s.name)), f"{s.count:,}", *ends, f"{s.missing_days:,}")
    console.print(table)
    if len(summaries) > len(shown):
        console.print(f"and {len(summaries) - len(shown):,} more series; --json lists them all.")
    sections = {
        "How it was read": reading.notes,
        "Longest gaps (holidays count too)": [_gaps(s) for s in shown if s.gaps],
        "Suspect jumps (kept as they are: a real crash looks the same)": [
            _jumps(s) for s in shown if s.jumps
        ],
        "Not read": [f"{name}: {reason}" for name, reason in reading.problems.items()],
    }
    for title, lines in sections.items():
        if lines:
            console.print(Text(f"\n{title}", style="bold"))
            console.print(Text("\n".join(f"  {printable(line)}" for line in lines)), soft_wrap=True)


def _gaps(summary: "Summary") -> str:
    gaps = summary.gaps[:_MOST_FINDINGS]
    days = (f"{gap.missing_days:,} day{'s' * (gap.missing_days > 1)} after {gap.after}" for gap in gaps)
    return f"{summary.name}: {', '.join(days)}"


def _jumps(summary: "Summary") -> str:
    jumps = [f"{j.previous:.6g} to {j.value:.6g} on {j.date}" for j in summary.jumps[:_MOST_FINDINGS]]
    more = summary.jump_count - len(jumps)
    return f"{summary.name}: {', '.join(jumps)}" + (f" and {more:,} more" if more else "")
