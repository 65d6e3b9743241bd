"""Routing as a Celery task, for any Celery app."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from celery import Celery
from celery.exceptions import Reject

from gate.errors import GateError
from gate.formats.raw import RawRecord, Refusal
from gate.formats.reading import ExtractionReader
from gate.model.digest import digest_bytes
from gate.model.extraction import Extraction
from gate.model.limits import MAX_RECORD_BYTES
from gate.model.plain import plain
from gate.service.events import event
from gate.service.pipeline import Pipeline
from gate.service.recorder import Recorder
from gate.store.settings import read_counter, set_counter
from gate.worker.broker import mend_redis_in_workers
from gate.worker.delivery import bury, deliver
from gate.worker.patience import Patience, pause

TASK_NAME = "gate.route"
MOST_RETURNS = 4
_PATIENCE_SECONDS = 30
_BROKERS_THAT_MARK_REDELIVERY = ("redis", "sentinel", "amqp", "pyamqp")


def register(app: Celery, make_recorder: Callable[[], Recorder], *, name: str = TASK_NAME) -> Any:
    """Add the task to `app`, and return it. Each worker process calls `make_recorder` once.

    The task takes a record, or a list of them, each a dict or JSON text. It is acknowledged only once every
    record is stored as a decision or a dead letter.
    """
    mend_redis_in_workers(app)
    made: list[Recorder] = []
    making = threading.Lock()

    def recorder() -> Recorder:
        with making:
            if not made:
                made.append(make_recorder())
        return made[0]

    def route(task: Any, *given: Any, **named: Any) -> list[dict[str, Any]]:
        request = task.request
        marked = str(app.conf.broker_read_url).startswith(_BROKERS_THAT_MARK_REDELIVERY)
        suspect = not marked or bool((request.delivery_info or {}).get("redelivered"))
        patience = Patience(_PATIENCE_SECONDS)
        try:
            message = _Message(patience.call(recorder), patience, str(request.id), [*given, *named.values()])
            return message.route_warily() if suspect else message.route(message.records)
        except Exception as error:
            if request.called_directly or request.is_eager:
                raise
            # Celery would acknowledge a task that raises, and the records would be lost.
            cause = str(error) if isinstance(error, GateError) else type(error).__name__
            event("task_returned", logging.ERROR, task=request.id, cause=cause)
            pause(1, lambda: False)
            raise Reject(cause, requeue=True) from None

    return app.task(
        route,
        name=name,
        bind=True,
        shared=False,
        typing=False,
        acks_late=True,
        reject_on_worker_lost=True,
        acks_on_failure_or_timeout=False,
    )


def submit(app: Celery, records: Any, *, name: str = TASK_NAME) -> Any:
    """Send one or more records as a message. Unlike `delay`, it keeps values out of Celery's logs."""
    contents = [_as_json(record) for record in _each([records])]
    return app.send_task(name, args=[contents], argsrepr=f"({len(contents)} records)")


class _Message:
    def __init__(self, recorder: Recorder, patience: Patience, task_id: str, arguments: list[Any]) -> None:
        self._recorder = recorder
        self._patience = patience
        self._name = digest_bytes(ascii(task_id).encode())
        contents = map(_as_json, _each(arguments))
        self.records = [RawRecord(f"task {task_id}", *numbered) for numbered in enumerate(contents, 1)]

    def route(self, records: list[RawRecord]) -> list[dict[str, Any]]:
        self._bury([_too_long(record) for record in records if len(record.content) > MAX_RECORD_BYTES])
        fitting = (record for record in records if len(record.content) <= MAX_RECORD_BYTES)
        reader = ExtractionReader(policy=self._recorder.router.policy)
        # Celery logs what a task returns, so this holds no values.
        return [
            {"id": entry.document_id, "decision_id": entry.decision_id, "route": entry.route}
            for batch in Pipeline(self._recorder, reader).batches(fitting)
            for entry, _ in self._patience.call(partial(deliver, self._recorder, batch))
        ]

    def route_warily(self) -> list[dict[str, Any]]:
        """A record that kills its process leaves no trace but the message's return, so returns are counted.

        From the second return on, records go one at a time, so that only the one at fault is set aside.
        """
        returns, done = self._patience.call(self._count_return)
        if returns == 1:
            routed = self.route(self.records)
        else:
            routed = []
            for record in self.records[done:]:
                if returns > MOST_RETURNS:
                    cause = f"came back {MOST_RETURNS} times unfinished. It may be killing the worker."
                    self._bury([record.refused(cause)])
                else:
                    routed += self.route([record])
                returns = 1
                self._patience.call(partial(self._note, returns, record.line))
        self._patience.call(partial(self._note, 0, 0))
        return routed

    def _count_return(self) -> tuple[int, int]:
        with self._recorder.store.write() as connection:
            returns = read_counter(connection, f"returns/{self._name}") + 1
            set_counter(connection, f"returns/{self._name}", returns)
            return returns, read_counter(connection, f"bookmark/{self._name}")

    def _note(self, returns: int, done: int) -> None:
        with self._recorder.store.write() as connection:
            set_counter(connection, f"returns/{self._name}", returns)
            set_counter(connection, f"bookmark/{self._name}", done)

    def _bury(self, refusals: list[Refusal]) -> None:
        self._patience.call(partial(bury, self._recorder.store, refusals))


def _too_long(record: RawRecord) -> Refusal:
    return record.refused(f"is longer than the limit of {MAX_RECORD_BYTES // 2**20} MiB for one record.")


def _each(arguments: list[Any]) -> list[Any]:
    return [
        record
        for given in arguments
        for record in (given if isinstance(given, list | tuple | Iterator) else [given])
    ]


def _as_json(record: Any) -> bytes:
    if isinstance(record, bytes):
        return record
    if isinstance(record, Extraction):
        return record.to_json()
    if isinstance(record, str):
        return record.encode(errors="backslashreplace")
    try:
        return json.dumps(record, default=plain).encode()
    except (TypeError, ValueError):
        # The reader will refuse this, and the dead letter then shows what came.
        return ascii(record).encode()
