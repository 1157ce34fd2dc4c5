from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightcast.commands.job_options import JobName, parse_date
from nightcast.commands.usual_config import ConfigOrDemo, usual_config

if TYPE_CHECKING:
    from tasks.night.replay import Replay

SERIES_SHOWN = 25


def replay(
    job: JobName,
    first: Annotated[
        date | None, typer.Option("--from", parser=parse_date, metavar="DATE", help="The first night's day.")
    ] = None,
    last: Annotated[
        date | None, typer.Option("--to", parser=parse_date, metavar="DATE", help="The last night's day.")
    ] = None,
    night: Annotated[
        int | None, typer.Option(metavar="N", help="Instead, repeat this past night on the data it saw.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the forecasts here.")] = None,
    config: ConfigOrDemo = None,
) -> None:
    """Run the nightly routine over history.

    The job's state is left alone.
    """
    import numpy as np

    from nightcast.terminal import progress, say
    from nncore.table import QUANTILE_COLUMNS
    from storage.home import job_folder, state_home
    from storage.jobs import find_job
    from storage.spreadsheet import check_suffix, write_table
    from tasks.night import replay as replaying

    if out:
        check_suffix(out)
    config = config or usual_config()
    settings = find_job(config, job)
    folder = job_folder(state_home(config), settings.name)
    if night is not None and not (first or last):
        table, original = replaying.repeat_night(settings, folder, night)
        same = np.array_equal(table[QUANTILE_COLUMNS], original[QUANTILE_COLUMNS])
        finding = "are the same" if same else "differ"
        say(f"Night {night} of {job}, repeated: its {len(table):,} forecasts {finding}.")
    elif night is None and first and last and first <= last:
        with progress() as show:
            result = replaying.replay(settings, folder, first, last, show)
        _show(result)
        table = result.ledger
    else:
        raise typer.BadParameter("give --from DATE and a --to DATE not before it, or else --night N")
    if out:
        write_table(table, out)
        say(f"Wrote {len(table):,} forecasts to {out}")


def _show(result: "Replay") -> None:
    from collections import Counter

    from nightcast.terminal import say, show_problems, show_table

    nights, actions = result.nights, Counter(night.action for night in result.nights)
    say(f"{len(nights):,} nights from {nights[0].through} to {nights[-1].through}", "bold")
    if result.scores:
        shown = [*list(result.scores_by_series.items())[:SERIES_SHOWN], ("All series", result.scores)]
        lines = [
            [name, str(live.days), f"{live.skill:+.1%}", f"{live.coverage_80:.0%}", f"{live.coverage_90:.0%}"]
            for name, live in shown
        ]
        show_table(["Series", "Days", "Skill", "In 80%", "In 90%"], lines)
        error = result.scores.skill_margin
        margin = f"; the total is within {error:.1%} at 90% confidence" if error else ""
        say(f"Skill is the share of the baseline's pinball loss saved{margin}.")
    say(f"Challengers: {actions['promoted']} promoted, {actions['kept']} turned down.")
    say(f"Nights that reported drift: {result.drift_nights}.")
    if (by_baseline := (result.ledger["served"] != "net").mean()) > 0:
        say(f"A baseline gave {by_baseline:.0%} of the forecasts, as the net had not beaten it.")
    show_problems(result.failures | result.problems)
