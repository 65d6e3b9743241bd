"""The app for `celery -A gate.worker.fleet worker`, set up by environment variables."""

import os
import sys
from contextlib import ExitStack

from celery.signals import worker_init

from gate.errors import GateError
from gate.model.calibration import Calibration
from gate.model.policy import Policy
from gate.routing.router import Gate
from gate.service.events import logging_to_standard_error
from gate.service.recorder import Recorder
from gate.worker.broker import celery_app
from gate.worker.patience import Patience
from gate.worker.task import register

_routers: list[Gate] = []
_for_life = ExitStack()


def _setting(name: str, example: str) -> str:
    return os.environ.get(name) or sys.exit(f"error: {name} is not set. Set it to a value such as {example}.")


def _store_url() -> str:
    # No default: each machine would keep a store of its own, and none would say so.
    return _setting("GATE_DB", "postgresql://gate@db.example.com/gate")


def _start(**_: object) -> None:
    """Read the files once, before the pool forks, so that a mistake stops the worker at once."""
    _for_life.enter_context(logging_to_standard_error())
    _store_url()
    calibration = os.environ.get("GATE_CALIBRATION")
    try:
        policy = Policy.load(_setting("GATE_POLICY", "policy.toml"))
        _routers.append(Gate(policy, Calibration.load(calibration) if calibration else None))
        Patience(None).call(_recorder).close()
    except GateError as error:
        sys.exit(f"error: {error}")


def _recorder() -> Recorder:
    return Recorder(_routers[0], _store_url(), follow_activations=True)


app = celery_app(_setting("GATE_BROKER", "redis://broker.example.com:6379/0"))
route = register(app, _recorder)
worker_init.connect(_start)
