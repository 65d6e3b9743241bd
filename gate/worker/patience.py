"""Wait out a store that is down, busy or full."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from gate.service.events import event
from gate.store.errors import StoreUnavailableError

T = TypeVar("T")
_FIRST_WAIT = 0.1
_LONGEST_WAIT = 5.0


class Patience:
    """Repeats a call until the store answers, `seconds` have passed, or `stopping` is set."""

    def __init__(self, seconds: float | None, stopping: Callable[[], bool] = lambda: False) -> None:
        self._seconds = seconds
        self.stopping = stopping
        self.problem: str | None = None
        """Why the store is being waited for."""

    def call(self, work: Callable[[], T]) -> T:
        started, wait = time.monotonic(), _FIRST_WAIT
        while True:
            try:
                result = work()
            except StoreUnavailableError as error:
                self.problem = str(error)
                if self.stopping() or (
                    self._seconds is not None and time.monotonic() - started >= self._seconds
                ):
                    raise
                event("store_unavailable", logging.ERROR, cause=self.problem, retry_in_seconds=wait)
                pause(wait, self.stopping)
                wait = min(2 * wait, _LONGEST_WAIT)
            else:
                self.problem = None
                return result


def pause(seconds: float, stopping: Callable[[], bool]) -> None:
    """Polls, since a signal handler cannot safely set a `threading.Event`."""
    end = time.monotonic() + seconds
    while not stopping() and (left := end - time.monotonic()) > 0:
        time.sleep(min(left, _FIRST_WAIT))
