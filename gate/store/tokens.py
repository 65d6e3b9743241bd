"""Named tokens and browser sessions. Only their hashes are kept."""

import secrets
from datetime import datetime, timedelta
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

import sqlalchemy as sa

from gate.errors import InputError
from gate.store.columns import now
from gate.store.review_tables import tokens

SESSION_LENGTH = timedelta(days=7)
_LONGEST_NAME = 100


class Role(StrEnum):
    REVIEWER = "reviewer"
    ADMIN = "admin"


class User(NamedTuple):
    name: str
    role: Role
    created_at: datetime


def add_token(connection: sa.Connection, name: str, role: Role) -> str:
    """Return the new token. It cannot be shown again."""
    if not name.isprintable() or name != name.strip() or not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(
            f"A token's name is 1 to {_LONGEST_NAME} printable characters, with no space at either end."
        )
    if any(user.name == name for user in list_users(connection)):
        raise InputError(f"There is a token named '{name}' already. `gate token revoke` removes it.")
    return _issue(connection, name, role, None)


def open_session(connection: sa.Connection, token: str) -> str | None:
    """None when the token is not valid."""
    connection.execute(tokens.delete().where(tokens.c.session_ends <= now()))
    user = user_of(connection, token, session=False)
    return _issue(connection, user.name, user.role, now() + SESSION_LENGTH) if user else None


def close_session(connection: sa.Connection, secret: str) -> None:
    connection.execute(
        tokens.delete().where(tokens.c.digest == _digest(secret), tokens.c.session_ends > now())
    )


def revoke_token(connection: sa.Connection, name: str) -> None:
    """Its sessions end with it."""
    if not any(user.name == name for user in list_users(connection)):
        raise InputError(f"There is no token named '{name}'. `gate token list` shows them.")
    connection.execute(tokens.delete().where(tokens.c.name == name))


def list_users(connection: sa.Connection) -> list[User]:
    return _users(connection, tokens.c.session_ends.is_(None))


def user_of(connection: sa.Connection, secret: str, *, session: bool) -> User | None:
    kind = tokens.c.session_ends > now() if session else tokens.c.session_ends.is_(None)
    return next(iter(_users(connection, tokens.c.digest == _digest(secret), kind)), None)


def _users(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[User]:
    rows = connection.execute(sa.select(tokens).where(*where).order_by(tokens.c.name))
    return [User(row.name, Role(row.role), row.created_at) for row in rows]


def _issue(connection: sa.Connection, name: str, role: Role, session_ends: datetime | None) -> str:
    secret = f"gate_{secrets.token_urlsafe(32)}"
    connection.execute(
        tokens.insert().values(
            digest=_digest(secret), name=name, role=role.value, created_at=now(), session_ends=session_ends
        )
    )
    return secret


def _digest(secret: str) -> str:
    """A secret of 256 random bits cannot be guessed, so it needs neither salt nor a slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()
