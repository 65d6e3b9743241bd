"""The base of every table, and column types that read the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel

# Our own metadata, so that a host application's `SQLModel.metadata` never sees these tables.
METADATA = sa.MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

# SQLite makes a key the row's address only when its type is spelt INTEGER, which holds 64 bits there.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Row(SQLModel, registry=registry(metadata=METADATA)):
    """Table classes skip validation, so they only declare columns. Records are validated before they come."""


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite drops time zones, so times go in as UTC and get the zone back on the way out."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def column(kind: Any, **options: Any) -> Any:
    return Field(sa_type=kind, **options)


def serial_key(*, automatic: bool = True) -> Any:
    return column(Serial, primary_key=True, sa_column_kwargs={"autoincrement": automatic})


def table_of(row: type[Row]) -> sa.Table:
    """Queries go through SQLAlchemy Core, which is several times quicker than the ORM."""
    return METADATA.tables[str(row.__tablename__)]


def now() -> datetime:
    return datetime.now(UTC)
