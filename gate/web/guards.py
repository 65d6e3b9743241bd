"""Checks that every request passes, and headers that every answer gets."""

from collections.abc import Collection
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gate.model.limits import MAX_RECORD_BYTES

_BODY_LIMITS = {"/api/extractions": MAX_RECORD_BYTES, "/api/reviews/": 8 * 2**20, "/": 2**16}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def host_name(host: str) -> str:
    """The name in "name:port", in lower case. Empty when it is anything more."""
    try:
        parts = urlsplit(f"//{host}")
        _ = parts.port
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


class Guards:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = next((size for path, size in _BODY_LIMITS.items() if scope["path"].startswith(path)), 0)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        app = self._app
        if refusal := self._refusal(scope["method"], Headers(scope=scope), limit):
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code)
        return await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, method: str, headers: Headers, limit: int) -> HTTPException | None:
        host, origin, length = (
            headers.get("host", ""),
            headers.get("origin"),
            headers.get("content-length", ""),
        )
        # A page elsewhere can point its own name at this machine, but cannot change the Host that it sends.
        if host_name(host) not in self._hosts:
            return HTTPException(
                HTTPStatus.BAD_REQUEST, "This host name is not allowed. Start `gate serve` with --allow-host."
            )
        if method not in ("GET", "HEAD") and origin is not None and origin.partition("://")[2] != host:
            return HTTPException(HTTPStatus.FORBIDDEN, "The request comes from another site.")
        return _too_large(limit) if length.isdecimal() and int(length) > limit else None


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The request is over the limit of {limit // 1024:,} KiB.")
