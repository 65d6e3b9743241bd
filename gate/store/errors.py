"""What can go wrong with the store."""

from gate.errors import GateError


class StoreError(GateError):
    """The store cannot be opened, or does not hold what was asked for."""


class DamagedRecordError(StoreError):
    """What is stored can no longer be read as the record that it was."""


class StoreUnavailableError(StoreError):
    """The store is down, busy or full. The same call may succeed later, and is safe to repeat."""
