"""A Celery app with settings under which no message is lost."""

from typing import Any

from celery import Celery
from celery.signals import worker_init

QUEUE = "gate"


def celery_app(broker: str) -> Celery:
    """For senders and workers alike."""
    app = Celery("gate", broker=broker, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        worker_prefetch_multiplier=2,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # A task that outlives its connection is let finish: its repeat then finds the decisions stored.
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # Redis hands a killed worker's messages to another after this many seconds.
        broker_transport_options={"visibility_timeout": 300, "confirm_publish": True},
    )
    return app


def mend_redis_in_workers(app: Celery) -> None:
    """It waits for a worker to start, since an app may be given its broker after its tasks."""

    def mend(sender: Any, **_: object) -> None:
        if sender.app is not app:
            return
        reading, writing = app.connection_for_read(), app.connection_for_write()
        if reading.transport_cls == writing.transport_cls in ("redis", "rediss"):
            # Kombu knows to use TLS by the name of the transport.
            app.conf.broker_use_ssl = reading.ssl
            app.conf.broker_transport = "gate.worker.redis_transport:Transport"

    worker_init.connect(mend, weak=False)
