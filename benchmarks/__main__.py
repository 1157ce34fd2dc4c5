"""`python -m benchmarks [SECTION...]`. Exits with 1 when a required figure is missed or not measured."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.datasets import ROOT
from benchmarks.plan import YEAR, Plan
from benchmarks.results import Results, Row
from benchmarks.sections import accuracy, commands, speed, web, wide

Section = Callable[[Plan], Iterator[Row]]
USUAL: list[Section] = [
    *(accuracy.closes, accuracy.steps, accuracy.athens, accuracy.atm, accuracy.business, accuracy.panels),
    *(speed.kernel, speed.fitting, speed.classical, speed.scaling, speed.reading),
    *(commands.commands, commands.nights, commands.replay, web.web),
]
SECTIONS = {section.__name__: section for section in [*USUAL, wide.wide]}


def main(
    sections: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(SECTIONS)}. Default: all but wide.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, resolve_path=True, help="Holds athens/, business/ and nn5/.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Skip NHITS and Chronos-2.")] = False,
    development: Annotated[
        bool, typer.Option("--development", help="Score the periods before the test periods, for tuning.")
    ] = False,
    smoke: Annotated[
        bool, typer.Option("--smoke", help="Tiny synthetic sizes, to check the harness.")
    ] = False,
    series: Annotated[str, typer.Option(help="Numbers of series for wide.")] = "1,20,500,5000",
    days: Annotated[str, typer.Option(help="Lengths of history for wide.")] = f"{YEAR},{20 * YEAR}",
    out: Annotated[Path, typer.Option(help="Where the JSON goes.")] = ROOT / "dist" / "bench.json",
) -> None:
    """Measure Nightcast beside its peers and its targets."""
    if unknown := set(sections or ()) - set(SECTIONS):
        raise typer.BadParameter(f"no section {', '.join(sorted(unknown))}; there are {', '.join(SECTIONS)}")
    modes = {"no slow peers": quick, "development periods": development, "smoke sizes": smoke}
    results = Results(", ".join(mode for mode, chosen in modes.items() if chosen) or "full protocol")
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(Path(scratch), data, quick, development, smoke, _numbers(series), _numbers(days))
        for section in [SECTIONS[name] for name in sections] if sections else USUAL:
            _run(section, plan, results, out)
    results.show()
    print(f"{results.misses} missed or failed, in {sum(results.seconds.values()):.0f} s. Saved to {out}")
    raise typer.Exit(1 if results.misses else 0)


def _run(section: Section, plan: Plan, results: Results, out: Path) -> None:
    name, started = section.__name__, time.perf_counter()
    rows = results.sections[name] = []
    try:
        for row in section(plan):
            rows.append(row)
            print(f"{name}: {row.work.strip()}: {row.measured:.4g}", file=sys.stderr)
            results.save(out)
    except Exception as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        last_line = str(error).strip().rpartition("\n")[2]
        rows.append(Row("The rest of this section", detail=f"{type(error).__name__}: {last_line}"))
    results.seconds[name] = time.perf_counter() - started
    results.save(out)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))


if __name__ == "__main__":
    typer.run(main)
