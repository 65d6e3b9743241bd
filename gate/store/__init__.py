"""The audit trail: tables, migrations and queries, on SQLite or PostgreSQL."""
