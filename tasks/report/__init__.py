"""The HTML report of a run, and the charts and templates that the web pages share with it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tasks.report.document import render_report

__all__ = ["render_report"]


def __getattr__(name: str) -> object:
    # Imported on demand, so that printing a verdict does not load the templates.
    if name != "render_report":
        raise AttributeError(name)
    from tasks.report.document import render_report

    return render_report
