"""The HTTP API of the jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Semaphore
from typing import Any

import pandas as pd
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError

from nightcast.web.limits import HISTORY_BYTES, body_chunks, busy
from nightcast.web.metrics import render_metrics
from nightcast.web.schemas import Forecasts, Health, History, PostedForecasts
from nightcast.web.tables import csv_download, forecast_json
from nightcast.web.workspace import JobFiles, workspace_of
from nncore.errors import DataError
from nncore.screening import screen
from storage.frames import read_frame
from storage.status import JobStatus

router = APIRouter(tags=["Jobs"])

_JSON = "application/json"
_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
# Parsed by hand, off the event loop and only once there is room, so the schema is declared by hand too.
_HISTORY_BODY = {"required": True, "content": {_JSON: {"schema": {"$ref": "#/components/schemas/History"}}}}
# FastAPI's reading of two plain strings would take a third of this route's time.
_LATEST_PARAMETERS = [
    {"name": "job", "in": "path", "required": True, "schema": {"type": "string"}},
    {"name": "series", "in": "query", "required": False, "schema": {"type": "string"}},
]


@router.get("/api/health")
async def health() -> Health:
    """Whether the server is up. How the jobs stand is at `/api/jobs`."""
    return Health(status="ok")


@router.get(
    "/api/jobs/{job}/latest", response_model=Forecasts, openapi_extra={"parameters": _LATEST_PARAMETERS}
)
async def latest_forecasts(request: Request) -> Response:
    """The last night's forecasts, of every series or of one."""
    job, series = request.path_params["job"], request.query_params.get("series")
    files = (workspace_of(request).jobs.fresh() or {}).get(job)
    latest = files and files.latest.fresh()
    # Once encoded, a reply costs four looks at files and no hand-over to a thread.
    body = latest.encoded.get(series) if latest else None
    if body is None:
        body = await run_in_threadpool(lambda: workspace_of(request).job(job).latest.get().json(series))
    return Response(body, media_type=_JSON)


@router.get("/api/jobs")
def jobs(request: Request) -> list[JobStatus]:
    """How each job stands: its last run, champion, live skill and anything that needs attention."""
    return workspace_of(request).statuses()


@router.get("/api/jobs/{job}/latest.csv", response_class=Response, responses=_CSV)
def latest_forecasts_as_csv(request: Request, job: str, series: str | None = None) -> Response:
    """The last night's forecasts, safe to open in a spreadsheet."""
    return csv_download(workspace_of(request).job(job).latest.get().of(series), job, series, "forecast")


@router.get("/api/jobs/{job}/ledger.csv", response_class=Response, responses=_CSV)
def ledger_as_csv(request: Request, job: str, series: str) -> Response:
    """Every forecast issued for one series, with its outcome. `nightcast export` writes a whole job's."""
    issued = workspace_of(request).job(job).ledger.read(series)
    if issued.empty:
        raise HTTPException(404, f"No forecast of a series named {series!r} has been issued.")
    return csv_download(issued, job, series, "ledger")


@router.post(
    "/api/jobs/{job}/forecast",
    response_model=PostedForecasts,
    max_body_size=HISTORY_BYTES,
    openapi_extra={"requestBody": _HISTORY_BODY},
)
async def forecast_from_history(request: Request, job: str) -> Response:
    """Forecast the posted history with the job's champion. Nothing is trained or stored."""
    files = await run_in_threadpool(workspace_of(request).job, job)
    with _turn(request.app.state.forecast_turns):
        body = b"".join([chunk async for chunk in body_chunks(request)])
        return Response(await run_in_threadpool(_forecast, files, body), media_type=_JSON)


@contextmanager
def _turn(turns: Semaphore) -> Iterator[None]:
    if not turns.acquire(blocking=False):
        raise busy("forecasts")
    try:
        yield
    finally:
        turns.release()


def _forecast(files: JobFiles, body: bytes) -> bytes:
    model, labels = files.champion.get()
    try:
        history = pd.DataFrame(History.model_validate_json(body).history)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
    try:
        reading = read_frame(history.astype({"date": "datetime64[s]", "value": float}))
        data, problems = screen(model.dataset(reading.table), model.settings, training=False)
        return forecast_json(model.predict(data), labels | {"problems": reading.problems | problems})
    except DataError as error:
        raise HTTPException(422, str(error)) from None


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus gauges for each job: last success, data age, live skill and coverage."""
    return Response(render_metrics(workspace_of(request).statuses()), media_type=CONTENT_TYPE_LATEST)
