"""Who is asking: a system with its token, or a browser with the session that a token opened."""

import hmac
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from gate.service.review.desk import Desk
from gate.service.review.submission import Message
from gate.store import tokens
from gate.store.tokens import Role, User
from gate.web.site import Site

router = APIRouter(prefix="/api", include_in_schema=False)


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def csrf_token(request: Request) -> str:
    return hmac.new(_session(request).encode(), b"csrf", "sha256").hexdigest()


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, so two servers on one machine need two names."""
    return f"gate_session_{request.url.port or ''}"


def _session(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _user(request: Request, site: ThisSite, bearer: _Bearer) -> User:
    with site.store.read() as connection:
        user = tokens.user_of(
            connection, bearer.credentials if bearer else _session(request), session=not bearer
        )
    if user is None:
        raise _unknown()
    request.state.user = user
    if not bearer and request.method not in ("GET", "HEAD"):
        given = request.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(given.encode(), csrf_token(request).encode()):
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "The page's CSRF token is missing or old. Reload the page."
            )
    return user


AnyUser = Annotated[User, Depends(_user)]


async def _admin(user: AnyUser) -> User:
    if user.role != Role.ADMIN:
        raise HTTPException(HTTPStatus.FORBIDDEN, "This needs a token with the admin role.")
    return user


async def _desk(site: ThisSite, user: AnyUser) -> Desk:
    return Desk(site.store, user.name, site.lease)


Admin = Annotated[User, Depends(_admin)]
MyDesk = Annotated[Desk, Depends(_desk)]


def _unknown() -> HTTPException:
    message = "This needs a valid token. `gate token add NAME` makes one."
    return HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


class Login(Message):
    token: str


@router.post("/session", status_code=HTTPStatus.NO_CONTENT)
def log_in(login: Login, request: Request, response: Response, site: ThisSite) -> None:
    # Looked up first by a reader, so that strangers cannot keep the store's one writer busy.
    with site.store.read() as connection:
        known = tokens.user_of(connection, login.token.strip(), session=False)
    session = None
    if known:
        with site.store.write() as connection:
            session = tokens.open_session(connection, login.token.strip())
    if session is None:
        raise _unknown()
    response.set_cookie(
        _cookie_name(request),
        session,
        max_age=int(tokens.SESSION_LENGTH.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.headers.get("origin", "").startswith("https:"),
    )


@router.delete("/session", status_code=HTTPStatus.NO_CONTENT)
def log_out(request: Request, response: Response, site: ThisSite, desk: MyDesk) -> None:
    desk.release()
    with site.store.write() as connection:
        tokens.close_session(connection, _session(request))
    response.delete_cookie(_cookie_name(request))
