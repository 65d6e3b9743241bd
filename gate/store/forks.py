"""Keep open SQLite files from crossing a fork.

A child inherits SQLite's belief that it holds a file's locks, but not the locks, and that taints even the
connections that it opens itself. Another process may then delete the log that the child commits to
(sqlite.org/howtocorrupt.html, "Carrying an open database connection across a fork").
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

import sqlalchemy as sa

from gate.store.errors import StoreError

_PATIENCE_SECONDS = 10


class _OpenFiles:
    """A fork waits until no other thread has a connection in hand, and the idle ones are closed."""

    def __init__(self) -> None:
        self._engines: WeakSet[sa.Engine] = WeakSet()
        self._in_hand: list[tuple[int, str | None]] = []
        """A thread and a file for each connection."""
        self._inherited: set[str | None] = set()
        self._forks_waiting = 0
        self._changed = threading.Condition()

    @contextmanager
    def using(self, engine: sa.Engine) -> Iterator[None]:
        thread, file = use = threading.get_ident(), engine.url.database
        if file in self._inherited:
            raise StoreError(
                f"This process was forked in the middle of a transaction on {file}, so it cannot use that "
                "store safely. Fork between calls, or start processes with the method 'spawn'."
            )
        with self._changed:
            self._changed.wait_for(lambda: not self._forks_waiting or thread in dict(self._in_hand))
            self._engines.add(engine)
            self._in_hand.append(use)
        try:
            yield
        finally:
            with self._changed:
                self._in_hand.remove(use)
                self._changed.notify_all()

    def before_a_fork(self) -> None:
        self._changed.acquire()
        self._forks_waiting += 1
        self._changed.wait_for(
            lambda: dict(self._in_hand).keys() <= {threading.get_ident()}, _PATIENCE_SECONDS
        )
        for engine in self._engines:
            engine.pool.dispose()

    def after_in_the_parent(self) -> None:
        self._forks_waiting -= 1
        self._changed.notify_all()
        self._changed.release()

    def after_in_the_child(self) -> None:
        self._inherited |= {file for _, file in self._in_hand}
        self._in_hand = [use for use in self._in_hand if use[0] == threading.get_ident()]
        self._forks_waiting, self._changed = 0, threading.Condition()


OPEN_FILES = _OpenFiles()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=OPEN_FILES.before_a_fork,
        after_in_parent=OPEN_FILES.after_in_the_parent,
        after_in_child=OPEN_FILES.after_in_the_child,
    )
