"""What one running server is set up with."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from gate.service.recorder import Recorder
from gate.service.review.desk import DEFAULT_LEASE
from gate.store.database import Store

LOOPBACK_NAMES = frozenset({"127.0.0.1", "localhost", "::1"})


@dataclass(frozen=True)
class Site:
    store: Store
    recorder: Recorder | None = None
    """Without one, extractions cannot be submitted."""
    images: Path | None = None
    hosts: frozenset[str] = LOOPBACK_NAMES
    lease: timedelta = DEFAULT_LEASE
