"""Alembic runs this file, with the connection that `schema.upgrade` hands it."""

from alembic import context

from gate.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
