"""Forecasting a file: the API, and the pages that drive it."""

import json
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from nightcast.web import limits
from nightcast.web.rendering import page, report_page
from nightcast.web.tables import attachment
from nightcast.web.upload_folder import Choices, Upload
from nightcast.web.uploads import Uploads
from nncore.errors import SettingsError
from nncore.settings import Settings
from storage.files.options import ReadOptions

api = APIRouter(prefix="/api/uploads", tags=["Uploads"])
pages = APIRouter(prefix="/uploads", include_in_schema=False)

_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


def _uploads(request: Request) -> Uploads:
    uploads: Uploads = request.app.state.uploads
    return uploads


@api.post("", status_code=202, max_body_size=limits.UPLOAD_BYTES, openapi_extra=_FILE_BODY)
async def upload_a_file(request: Request, name: str) -> Upload:
    """Send a file's bytes as the body, and start reading it. The suffix of `name` gives the format."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as `curl --data-binary @FILE` does.")
    return await _uploads(request).receive(name, limits.body_chunks(request))


@api.get("/{upload_id}")
async def upload_progress(request: Request, upload_id: str) -> Upload:
    """Poll this until `stage` is `read` or `done`, or `error` is set."""
    return _uploads(request).get(upload_id)


@api.post("/{upload_id}/read", status_code=202)
async def read_again(request: Request, upload_id: str, options: ReadOptions) -> Upload:
    """Read the file again, with options that settle an ambiguity."""
    uploads = _uploads(request)
    old = uploads.get(upload_id)
    return await uploads.restart(Upload(id=old.id, name=old.name, options=options, choices=old.choices))


@api.post("/{upload_id}/forecast", status_code=202)
async def forecast_the_file(request: Request, upload_id: str, choices: Choices) -> Upload:
    """Start training a net on the file and forecasting it."""
    uploads = _uploads(request)
    upload = uploads.get(upload_id)
    if upload.stage == "reading":
        raise HTTPException(409, upload.error or "The file is still being read.")
    try:
        Settings(horizon=choices.horizon, kind=choices.kind)
    except SettingsError as error:
        raise HTTPException(422, str(error)) from None
    fresh = {"stage": "forecasting", "choices": choices, "error": None, "verdict": None}
    fresh["progress"] = ["Reading the file"]
    return await uploads.restart(upload.model_copy(update=fresh))


@api.get("/{upload_id}/forecast.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def download_the_forecast(request: Request, upload_id: str) -> Response:
    """The forecast table, once `stage` is `done`."""
    uploads = _uploads(request)
    upload = uploads.get(upload_id)
    if upload.stage != "done":
        raise HTTPException(409, upload.error or "There is no forecast of this file yet.")
    headers = attachment(Path(upload.name).stem, "forecast")
    return FileResponse(uploads.folder(upload_id).forecast, media_type="text/csv", headers=headers)


@api.delete("/{upload_id}", status_code=204)
async def delete_the_upload(request: Request, upload_id: str) -> None:
    """Stop any work on the file, and delete it with its results."""
    await _uploads(request).delete(upload_id)


@pages.get("")
async def drop_page() -> Response:
    return page("drop.html", limits=limits)


@pages.get("/{upload_id}")
async def upload_page(request: Request, upload_id: str) -> Response:
    uploads = _uploads(request)
    upload = uploads.get(upload_id)
    previews = json.loads(uploads.folder(upload_id).previews.read_bytes()) if upload.stage == "done" else {}
    return page("upload.html", upload=upload, previews=previews)


@pages.get("/{upload_id}/report")
async def upload_report(request: Request, upload_id: str) -> Response:
    return report_page(_uploads(request).folder(upload_id).report)
