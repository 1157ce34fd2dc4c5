"""`nightcast forecast`: a file's next days, without tracking."""

from typing import TYPE_CHECKING, Annotated

from nightcast.commands.flag_groups import flag_groups
from nightcast.commands.model_options import file_options, model_options
from nightcast.commands.reading_options import flag, read_options

if TYPE_CHECKING:
    from nightcast.file_job import FileJob
    from nightcast.forecaster import Forecaster
    from storage.files import ReadOptions


@flag_groups(files=file_options, forecaster=model_options, options=read_options)
def forecast(
    *,
    forecaster: "Forecaster",
    likeliest: Annotated[int | None, flag("K", "Also show each forecast's K likeliest ranges.")] = None,
    files: "FileJob",
    options: "ReadOptions",
) -> None:
    """Forecast the series in a file."""
    from nightcast.terminal import fitting, show_age, show_forecast, show_likeliest, show_problems

    with fitting() as show:
        tables = files.read(options)
        forecaster.fit(tables.series, tables.drivers, tables.known, show, audit=bool(files.report))
        table = forecaster.predict()
        ranges = None if likeliest is None else forecaster.likeliest(likeliest)
    model, problems = forecaster.model, tables.problems | forecaster.problems
    show_forecast(table, model)
    if ranges is not None:
        show_likeliest(ranges)
    show_age(table)
    show_problems(problems)
    files.write(table, model, forecaster.data, problems)
