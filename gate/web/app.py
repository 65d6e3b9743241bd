"""The application: routes, guards, and how each error is answered."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gate.errors import GateError, InputError
from gate.model.plain import plain
from gate.service.review.errors import AnswerError, NotYoursError, UnknownDocumentError, WithheldError
from gate.store.errors import StoreUnavailableError
from gate.version import __version__
from gate.web import access, api, images, pages
from gate.web.guards import Guards
from gate.web.rendering import load_templates, page
from gate.web.site import Site

_STATUS_OF_ERROR = {
    UnknownDocumentError: 404,
    NotYoursError: 409,
    InputError: 422,
    WithheldError: 423,
    StoreUnavailableError: 503,
    GateError: 409,
}


def create_app(site: Site) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN, so they stay off.
    app = FastAPI(title="extraction-gate", version=__version__, openapi_url=None)
    app.state.site = site
    load_templates()
    for routes in (access, api, images, pages):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("gate.web", "static")]))
    app.add_middleware(Guards, hosts=site.hosts)

    @app.exception_handler(GateError)
    async def _gate_error(request: Request, error: GateError) -> Response:
        status = next(status for kind, status in _STATUS_OF_ERROR.items() if isinstance(error, kind))
        problems = [each.model_dump() for each in error.problems] if isinstance(error, AnswerError) else None
        return _refuse(request, status, str(error), problems=problems)

    @app.exception_handler(HTTPException)
    async def _http_error(request: Request, error: HTTPException) -> Response:
        return _refuse(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5]]
        return _refuse(request, 422, " ".join(faults))

    return app


def _refuse(
    request: Request,
    status: int,
    message: str,
    headers: Mapping[str, str] | None = None,
    problems: list[dict[str, Any]] | None = None,
) -> Response:
    url = request.url
    if url.path.startswith("/api/"):
        body = {"detail": message} | ({"problems": problems} if problems else {})
        return JSONResponse(plain(body), status, headers)
    if status == HTTPStatus.UNAUTHORIZED:
        wanted = f"{url.path}?{url.query}".removesuffix("?")
        return RedirectResponse(f"/login?{urlencode({'next': wanted})}", HTTPStatus.SEE_OTHER)
    return page(request, "refusal.html", status, message=message)
