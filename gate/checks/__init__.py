"""Schema, totals, rules and provenance."""
