"""One reader per type, and when two values are the same."""
