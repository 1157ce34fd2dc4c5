"""The application: routes, static files and the form that errors take."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from threading import Semaphore
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from nightcast.web import api, limits, pages, upload_routes
from nightcast.web.guard import API_PREFIXES, Guard
from nightcast.web.rendering import page
from nightcast.web.schemas import History, Refusal
from nightcast.web.uploads import Uploads
from nightcast.web.workspace import Workspace
from nncore.errors import NightcastError
from tasks.report import markup

TIDY_EVERY_SECONDS = 600


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        history = History.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= history.pop("$defs") | {"History": history}
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{}, {"token": []}]
        return schema


def create_app(config: Path, token: str | None = None) -> FastAPI:
    """`config` need not exist yet: until it does there are no jobs, and uploads still work."""
    app = _App(
        title="Nightcast",
        version=version("nightcast"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        max_body_size=limits.REQUEST_BYTES,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        responses={"4XX": {"model": Refusal, "description": "Refused"}},
    )
    app.state.workspace = Workspace(config)
    app.state.uploads = Uploads(app.state.workspace.home)
    app.state.forecast_turns = Semaphore(limits.FORECASTS_AT_ONCE)
    for router in (api.router, upload_routes.api, pages.router, upload_routes.pages):
        app.include_router(router)
    app.add_api_route("/plotly.js", _plotly, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.mount("/shared", StaticFiles(directory=markup.STATIC))
    for kind in (HTTPException, RequestValidationError, NightcastError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async def keep_tidy() -> None:
        while True:
            app.state.uploads.tidy()
            await asyncio.sleep(TIDY_EVERY_SECONDS)

    tidying = asyncio.create_task(keep_tidy())
    yield
    tidying.cancel()
    await app.state.uploads.close()


def _plotly() -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=86400"}
    return Response(markup.gzipped_plotly(), media_type="text/javascript", headers=headers)


async def _explain(request: Request, error: Exception) -> Response:
    """One readable sentence: as `detail` for a program, as a page for a person."""
    code, detail, headers = 503, str(error), None
    if isinstance(error, HTTPException):
        code, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = [
            f"{'.'.join(map(str, each['loc'])) or 'body'}: {each['msg']}" for each in error.errors()[:3]
        ]
        code, detail = 422, "; ".join(faults)
    if request.scope["path"].startswith(API_PREFIXES):
        return JSONResponse({"detail": detail}, code, headers)
    return page("error.html", code, detail=detail, is_missing=code in (404, 422))
