"""Read a moment as people type it."""

import re
from datetime import UTC, datetime, timedelta

from gate.errors import InputError

_AGE = re.compile(r"(\d{1,5})\s*([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_YEARS = range(1970, 9000)
WHEN = "An age such as 12h or 30d, or a date or time in ISO form (UTC unless it has a zone)."


def read_moment(option: str, text: str) -> datetime:
    if age := _AGE.fullmatch(text.strip()):
        return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise InputError(
            f"{option} is '{text}'. Write an age such as 30d (s, m for minutes, h, d or w), "
            "or a date such as 2026-06-12."
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def age_in_words(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
