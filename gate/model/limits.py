"""The largest input that the gate takes. Each limit is well above real use."""

MAX_RECORD_BYTES = 32 * 2**20
MAX_PAGES = 10_000
MAX_ROWS = 100_000
MAX_FIELDS = 10_000
MAX_ALTERNATIVES = 16
MAX_NESTING = 16
MAX_NAME_LENGTH = 500
