"""Spread work over several cores, and take the results in order."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from gate.errors import GateError

Task = TypeVar("Task")
Result = TypeVar("Result")


class CrewError(GateError):
    def __str__(self) -> str:
        return "A child process was killed, perhaps for lack of memory. What is stored is kept: run again."


class Crew(Generic[Task, Result]):
    """Child processes that each hold one function, so that it is not sent again with every task.

    Each has a pipe of its own. In `ProcessPoolExecutor` they share one, and the parent waits for ever when a
    child is killed in the middle of an answer.
    """

    def __init__(self, work: Callable[[Task], Result], size: int) -> None:
        # The children start now, before the caller opens files or starts threads that they would inherit.
        self._children = [_Child(work) for _ in range(size)]
        self._turns = cycle(self._children)

    def submit(self, task: Task) -> Future[Result]:
        """The result raises what the function raised, or `CrewError`."""
        return next(self._turns).submit(task)

    def close(self) -> None:
        for child in self._children:
            child.close()


class _Child:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.Process(target=_serve, args=(work, far_end))
        self._process.start()
        far_end.close()
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def submit(self, task: object) -> Future[Any]:
        return self._receiver.submit(self._receive, self._sender.submit(self._pipe.send, task))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._receiver.shutdown(cancel_futures=True)
        self._sender.shutdown(cancel_futures=True)
        self._pipe.close()

    def _receive(self, sent: Future[None]) -> Any:
        try:
            sent.result()
            answer = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise CrewError from error
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve(work: Callable[[Any], Any], pipe: "Connection[Any, Any]") -> None:
    # Ctrl-C and a service manager signal every process. The parent alone decides when to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The pipe closes only when the parent has died.
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                answer = work(task)
            except Exception as error:
                answer = error
            pipe.send(answer)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
