"""`nightcast backtest`: what would have been forecast, and how good it was."""

from typing import TYPE_CHECKING, Annotated

from nightcast.commands.flag_groups import flag_groups
from nightcast.commands.model_options import file_options, model_options
from nightcast.commands.reading_options import flag, read_options

if TYPE_CHECKING:
    from nightcast.file_job import FileJob
    from nightcast.forecaster import Forecaster
    from storage.files import ReadOptions


@flag_groups(files=file_options, forecaster=model_options, options=read_options)
def backtest(
    *,
    train_until: Annotated[str, flag("DATE", "The last day to train on, such as 2023-12-31.")],
    refit_every: Annotated[int | None, flag("N", "Train again at an origin once N days have passed.")] = None,
    forecaster: "Forecaster",
    files: "FileJob",
    options: "ReadOptions",
) -> None:
    """Test forecasts against a file's own history."""
    from flows.cluster import cluster_address, map_on_cluster
    from nightcast.terminal import describe, fitting, say, show_problems, show_scores
    from tasks.report.verdict import verdict

    with fitting() as show:
        tables = files.read(options)
        if cluster := cluster_address():
            show("Backtesting on the cluster")
        result = forecaster.backtest(
            tables.series,
            train_until,
            refit_every,
            tables.drivers,
            tables.known,
            None if cluster else show,
            audit=bool(files.report),
            map_folds=map_on_cluster if cluster else map,
        )
    model, table, problems = result.model, result.table, tables.problems | forecaster.problems
    say(f"{len(table):,} forecasts for {result.verification.first_date} to {result.verification.last_date}")
    show_scores(result.verification)
    say(describe(model))
    say(verdict(result.verification, model.served))
    show_problems(problems)
    files.write(table, model, result.data, problems, result)
