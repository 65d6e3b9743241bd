"""Compare a database with the table classes."""

from importlib import import_module

import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gate.store import schema
from gate.store.columns import METADATA

SYNONYMS = {"VARCHAR": "TEXT", "FLOAT": "DOUBLE PRECISION"}


def differences_from_the_code(connection):
    for module in schema.MIGRATIONS.parent.glob("*tables*.py"):
        import_module(f"gate.store.{module.stem}")

    def types_differ(context, found, declared, *types):
        names = [kind.compile(connection.dialect) for kind in types]
        return len({SYNONYMS.get(name, name) for name in names}) > 1

    options = {"version_table": schema.VERSION_TABLE, "compare_type": types_differ}
    differences = compare_metadata(MigrationContext.configure(connection, opts=options), METADATA)
    # Alembic does not compare keys.
    key_of = sa.inspect(connection).get_pk_constraint
    return differences or [
        name
        for name, table in METADATA.tables.items()
        if key_of(name)["constrained_columns"] != table.primary_key.columns.keys()
    ]
