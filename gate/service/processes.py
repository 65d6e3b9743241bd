"""Spread work over several cores, and take the results in order."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Generic, TypeVar

from gate.errors import GateError

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]
"""In a child process: the function that it was started with."""


class CrewError(GateError):
    def __str__(self) -> str:
        return "A child process was killed, perhaps for lack of memory. What is stored is kept: run again."


class Crew(Generic[Task, Result]):
    """Child processes that each hold one function, so that it is not sent again with every task."""

    def __init__(self, work: Callable[[Task], Result], size: int) -> None:
        self._pool = ProcessPoolExecutor(size, initializer=_start_child, initargs=(work,))
        # The children start now, before the caller opens files or starts threads that they would inherit.
        self._pool.submit(int).result()

    def submit(self, task: Task) -> Future[Result]:
        try:
            return self._pool.submit(_run, task)
        except BrokenExecutor as error:
            raise CrewError from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def result_of(submitted: Future[Result]) -> Result:
    try:
        return submitted.result()
    except BrokenExecutor as error:
        raise CrewError from error


def _start_child(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Ctrl-C goes to the whole process group. The parent alone decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
