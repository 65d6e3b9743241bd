"""The errors that a user can mend. Each message names the cause and, where there is one, the remedy."""


class GateError(Exception):
    """Base of every error that the command line shows without a traceback."""


class PolicyError(GateError, ValueError):
    """A policy cannot be read, or contradicts itself."""


class InputError(GateError, ValueError):
    """A file or record cannot be read."""


class CalibrationError(GateError, ValueError):
    """A calibration cannot be made or read, or does not fit the policy."""


class AmbiguousValueError(GateError, ValueError):
    """A verdict hangs on a reading that no setting settles."""
