"""`nightcast forecast`: a file's next days, without tracking."""

from typing import TYPE_CHECKING

from nightcast.commands.flag_groups import flag_groups
from nightcast.commands.model_options import file_options, model_options
from nightcast.commands.reading_options import read_options

if TYPE_CHECKING:
    from nightcast.file_job import FileJob
    from nightcast.forecaster import Forecaster
    from storage.files import ReadOptions


@flag_groups(files=file_options, forecaster=model_options, options=read_options)
def forecast(forecaster: "Forecaster", files: "FileJob", options: "ReadOptions") -> None:
    """Forecast the series in a file."""
    from nightcast.terminal import progress, show_forecast, show_problems
    from tasks import report

    with progress() as show:
        show("Reading")
        tables = files.read(options)
        forecaster.fit(tables.series, tables.drivers, tables.known, show, audit=bool(files.report))
        table = forecaster.predict()
    model, problems = forecaster.model, tables.problems | forecaster.problems
    show_forecast(table, model)
    show_problems(problems)
    files.write(table, lambda: report.render_report(files.file.name, model, forecaster.data, table, problems))
