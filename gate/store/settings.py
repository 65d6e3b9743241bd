"""What every user of one store must agree on: keys, and the counters that workers keep."""

import secrets

import sqlalchemy as sa

from gate.store.statements import insert_missing
from gate.store.tables import settings


def secret(connection: sa.Connection, name: str) -> bytes:
    """A random key that belongs to this store, made on first use. Needs a writing connection."""
    insert_missing(connection, settings, [{"name": name, "value": secrets.token_hex(32)}])
    return bytes.fromhex(
        connection.execute(sa.select(settings.c.value).where(settings.c.name == name)).scalar_one()
    )


def read_counter(connection: sa.Connection, name: str) -> int:
    return int(connection.scalar(sa.select(settings.c.value).where(settings.c.name == name)) or 0)


def set_counter(connection: sa.Connection, name: str, count: int) -> None:
    """A counter at zero takes no room."""
    connection.execute(settings.delete().where(settings.c.name == name))
    if count:
        connection.execute(settings.insert().values(name=name, value=str(count)))
