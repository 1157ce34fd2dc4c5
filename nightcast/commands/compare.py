from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from nightcast.commands.job_options import DEFAULT_CONFIG, Config, JobName, parse_date

if TYPE_CHECKING:
    from tasks.compare.steps import Comparison


def compare(
    job: JobName,
    presets: Annotated[str, typer.Option(metavar="A,B", help="Whole systems; all of them by default.")] = "",
    trainers: Annotated[str, typer.Option(metavar="A,B", help="Trainers for the job's net, or all.")] = "",
    series: Annotated[str | None, typer.Option(metavar="NAME", help="The series to plot.")] = None,
    as_of: Annotated[
        date | None, typer.Option(parser=parse_date, metavar="DATE", help="Use no data after this date.")
    ] = None,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Rank presets or trainers on a job's data, leaving its champion alone.

    The exit status is 3 if a system failed or MLflow could not be reached.
    """
    from nightcast.running import PARTIAL, say_how_to_open_mlflow, start_services
    from nightcast.terminal import progress, say
    from nncore.comparison import chosen_systems
    from storage.home import state_home
    from storage.jobs import find_job
    from storage.tracking.address import ui_address
    from tasks.watcher import watching

    chosen = _names(presets), _names(trainers)
    chosen_systems(find_job(config, job).settings, *chosen)  # refuses a wrong name before any server starts
    start_services(state_home(config))
    from flows import compare as comparing

    with progress() as show, watching(show):
        comparison = comparing.compare(str(config.resolve()), job, *chosen, as_of, series)
    _show(comparison)
    say(f"Table and plots: {comparing.documents_folder(config, job)}")
    if comparison.mlflow_link is None:
        say(f"The comparison is not in MLflow: {comparison.mlflow_error}", "yellow")
    elif ui_address():
        say(f"MLflow: {comparison.mlflow_link}")
    else:
        say_how_to_open_mlflow(state_home(config), comparison.mlflow_link)
    if comparison.failures or comparison.mlflow_error:
        raise typer.Exit(PARTIAL)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _show(comparison: "Comparison") -> None:
    from nightcast.terminal import say, show_problems, show_table

    table = comparison.table
    found = comparison.trials[table["system"].iloc[0]].verification
    lines = [
        [
            f"{rank}. {line['system']}",
            line["net"],
            line["verdict"],
            f"{line['skill']:+.1%}",
            f"{line['skill_high'] - line['skill']:.1%}",
            f"{line['coverage_90']:.0%}",
            f"{line['seconds']:.1f}",
        ]
        for rank, line in table.iterrows()
    ]
    show_table(["System", "Net", "Verdict", "Skill", "+/-", "In 90%", "Secs"], lines, text_columns=3)
    say(
        f"Skill is the share of the strongest baseline's pinball loss ({found.baseline}) saved on "
        f"{found.days:,} unseen days, {found.first_date} to {found.last_date}, with its 90% margin."
    )
    show_problems(comparison.failures | comparison.problems)
