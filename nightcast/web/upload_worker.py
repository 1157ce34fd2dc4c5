"""Reads or forecasts one upload, in a process of its own: `python -m nightcast.web.upload_worker FOLDER`."""

import os
import re
import sys
import warnings
from pathlib import Path

import pandas as pd

from nightcast.web.upload_folder import Upload, UploadFolder
from nncore.errors import NightcastError
from storage.files import Reading, read_series
from storage.files.inspection import summarise

SERIES_LISTED = 100
SERIES_DRAWN = 3
_REMEDY = re.compile(r'--[a-z-]+ .+? \(in a job file: (\w+ = ".*?")\)')


def work(folder: UploadFolder) -> None:
    upload = folder.read()
    source = folder.source(upload.name)
    try:
        reading = read_series(source, upload.options)
        if upload.stage == "reading":
            _describe(upload, reading)
        else:
            _forecast(folder, upload, reading)
    except NightcastError as error:
        upload.error = _for_the_page(str(error).replace(f"{source.parent}{os.sep}", ""))
    folder.write(upload)


def _for_the_page(message: str) -> str:
    """The reader words a remedy as a flag and a job-file key; here it is a field of the form."""
    return _REMEDY.sub(r"the reading option `\1`", message)


def _describe(upload: Upload, reading: Reading) -> None:
    summaries = summarise(reading)
    upload.series, upload.series_count = summaries[:SERIES_LISTED], len(summaries)
    upload.notes, upload.problems = reading.notes, reading.problems
    upload.stage = "read"


def _forecast(folder: UploadFolder, upload: Upload, reading: Reading) -> None:
    from nightcast.forecaster import DataWarning, Forecaster
    from storage.spreadsheet import write_table
    from tasks.report.document import render_report
    from tasks.report.verdict import verdict

    def progress(step: str) -> None:
        upload.progress.append(step)
        folder.write(upload)

    warnings.simplefilter("ignore", DataWarning)  # the page lists the problems
    forecaster = Forecaster(**upload.choices.model_dump())
    table = forecaster.fit(reading.table, progress=progress).predict()
    progress("Writing the report")
    model, upload.problems = forecaster.model, reading.problems | forecaster.problems
    write_table(table, folder.forecast)
    report = render_report(upload.name, model, forecaster.data, table, upload.problems)
    folder.report.write_text(report, encoding="utf-8")
    _write_previews(folder, reading.table, table)
    upload.verdict, upload.stage = verdict(model.record.verification, model.served), "done"


def _write_previews(folder: UploadFolder, history: pd.DataFrame, table: pd.DataFrame) -> None:
    from tasks.report import charts
    from tasks.report.markup import figures_json

    figures = {
        name: charts.fan(*(charts.columns_of(rows[rows["series"] == name]) for rows in (history, table)))
        for name in table["series"].unique()[:SERIES_DRAWN]
    }
    folder.previews.write_text(figures_json(figures), encoding="utf-8")


if __name__ == "__main__":
    work(UploadFolder(Path(sys.argv[1])))
