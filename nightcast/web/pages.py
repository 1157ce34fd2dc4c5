"""The pages of the jobs: the overview, one job, one series."""

import pandas as pd
from fastapi import APIRouter, HTTPException, Request, Response

from nightcast.web import listing
from nightcast.web.links import service_links
from nightcast.web.rendering import page as render
from nightcast.web.rendering import report_page
from nightcast.web.workspace import JobFiles, workspace_of
from storage.state import report_path
from tasks.report import charts

router = APIRouter(include_in_schema=False)


@router.get("/")
def overview(request: Request, search: str = "", page: int = 1) -> Response:
    workspace = workspace_of(request)
    statuses = sorted(workspace.statuses(), key=lambda status: not status.needs_attention)
    found = [status for status in statuses if search.strip().casefold() in status.job.casefold()]
    return render(
        "overview.html",
        config=workspace.config,
        job_count=len(statuses),
        flagged=sum(status.needs_attention for status in statuses),
        listed=listing.page_of(found, page),
        search=search,
        links=service_links,
    )


@router.get("/jobs/{job}")
def job_page(
    request: Request,
    job: str,
    search: str = "",
    sort: listing.SortKey = "attention",
    descending: bool = False,
    page: int = 1,
) -> Response:
    files = workspace_of(request).job(job)
    status = files.status()
    rows = listing.list_series(_latest(files), status, search, sort, descending)
    return render(
        "job.html",
        status=status,
        issued_by=files.latest.get().labels if files.ledger.latest_path.exists() else None,
        links=service_links,
        listed=listing.page_of(rows, page),
        search=search,
        sort=sort,
        descending=descending,
    )


@router.get("/jobs/{job}/series")
def series_page(request: Request, job: str, name: str) -> Response:
    files = workspace_of(request).job(job)
    status, latest = files.status(), _latest(files)
    # Each night is a file to open, so the chart stops where the live scores do.
    history = None if latest.empty else files.history(name)
    issued = files.ledger.read(name, None if history is None or history.empty else history["date"].min())
    forecast, concern = latest[latest["series"] == name], listing.concerns(status).get(name)
    if forecast.empty and issued.empty and concern is None:
        raise HTTPException(404, f"{job} has no series named {name!r}.")
    fan = None
    if history is not None and not forecast.empty:
        fan = charts.fan(charts.columns_of(history), charts.columns_of(forecast))
    return render(
        "series.html",
        status=status,
        issued_by=None if forecast.empty else files.latest.get().labels,
        name=name,
        concern=concern,
        live=status.live_by_series.get(name),
        forecast=forecast.to_dict("records"),
        fan=fan,
        has_ledger=not issued.empty,
        outcomes=charts.outcomes(charts.columns_of(issued)) if issued["actual"].notna().any() else None,
    )


@router.get("/jobs/{job}/report")
def job_report(request: Request, job: str) -> Response:
    return report_page(report_path(workspace_of(request).job(job).folder))


@router.get("/docs")
def api_reference(request: Request) -> Response:
    """Drawn from the OpenAPI schema here, because FastAPI's own page loads its scripts from the internet."""
    return render("reference.html", schema=request.app.openapi())


def _latest(files: JobFiles) -> pd.DataFrame:
    return files.latest.get().table if files.ledger.latest_path.exists() else files.ledger.latest()
