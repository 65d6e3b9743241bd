"""A Celery app with settings under which no message is lost."""

from celery import Celery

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
