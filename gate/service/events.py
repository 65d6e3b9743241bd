"""JSON events on the standard logger "gate". They never carry document text or values."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import orjson

from gate.store.entries import Entry

LOGGER = logging.getLogger("gate")
LOGGER.addHandler(logging.NullHandler())


def event(name: str, level: int = logging.INFO, **facts: object) -> None:
    if LOGGER.isEnabledFor(level):
        _logger().log(level, name, **facts)


def decision_event(entry: Entry, new: bool) -> None:
    if LOGGER.isEnabledFor(logging.INFO):
        document_type, extractor, tags, retried = orjson.loads(entry.stratum)
        event(
            "decided" if new else "redelivered",
            id=entry.document_id,
            decision_id=entry.decision_id,
            stratum={"type": document_type, "extractor": extractor, "tags": dict(tags), "retried": retried},
            route=entry.route,
            reasons=entry.facts.codes,
            audit=entry.audit_chance is not None,
        )


@contextmanager
def logging_to_standard_error(level: int = logging.INFO) -> Iterator[None]:
    """For our own entry points. A program that embeds the gate sets up logging its own way."""
    before = LOGGER.handlers, LOGGER.level, LOGGER.propagate
    LOGGER.handlers, LOGGER.propagate = [logging.StreamHandler()], False
    LOGGER.setLevel(level)
    try:
        yield
    finally:
        LOGGER.handlers, LOGGER.propagate = before[0], before[2]
        LOGGER.setLevel(before[1])


@cache
def _logger() -> Any:
    import structlog

    # Wrapped by hand, so that structlog's process-wide settings are neither read nor changed.
    processors = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(default=str),
    ]
    return structlog.wrap_logger(LOGGER, processors, structlog.stdlib.BoundLogger, dict).bind()  # type: ignore[arg-type]
