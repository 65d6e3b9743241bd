"""What someone should look into: suspensions, overdue audits, and traffic that has changed."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from calibration.monitor import Share, has_shifted
from gate.model.stratum import Stratum
from gate.service.events import event
from gate.service.oversight.strata import Governed, governed_strata
from gate.store.audits import Backlog, backlogs, count_unfinished, last_decision_before
from gate.store.columns import now
from gate.store.database import Store
from gate.store.entries import Facts
from gate.store.errors import StoreError
from gate.store.rollouts import list_rollouts
from gate.store.suspensions import list_changes
from gate.store.trends import first_and_latest

Kind = Literal["suspended", "overdue_audits", "cleared_shift", "blank_shift"]
_COMPARED = 400
_FEWEST_COMPARED = 50
_RETIRED_AFTER = timedelta(days=30)
_SECONDS_BETWEEN_LOOKS = 60


@dataclass(frozen=True)
class Alert:
    """Two alerts about the same thing are equal, whatever their figures."""

    kind: Kind
    stratum: Stratum
    field_name: str | None
    message: str = field(compare=False)

    def as_data(self) -> dict[str, object]:
        stratum = self.stratum.model_dump()
        return {"kind": self.kind, "stratum": stratum, "field": self.field_name, "message": self.message}


def alerts_of(
    connection: sa.Connection, strata: list[Governed], unfinished: Mapping[str, Backlog]
) -> list[Alert]:
    alerts: list[Alert] = []
    for governed in strata:
        alerts += _suspensions(governed)
        alerts += _overdue(connection, governed, unfinished.get(governed.stratum.key))
        if now() - governed.latest.decided_at < _RETIRED_AFTER:
            alerts += _shifts(connection, governed)
    return list(dict.fromkeys(alerts))


@contextmanager
def logging_alerts(store: Store, seconds: float = _SECONDS_BETWEEN_LOOKS) -> Iterator[None]:
    """In the background, log each alert when it is raised and when it ends."""
    stop = threading.Event()

    def watch() -> None:
        raised: list[Alert] = []
        while True:
            # The store's outage is reported by whoever tries to write.
            with suppress(StoreError):
                raised = _log_changes(store, raised)
            if stop.wait(seconds):
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join(timeout=2)


def _log_changes(store: Store, before: list[Alert]) -> list[Alert]:
    with store.read() as connection:
        alerts = alerts_of(connection, governed_strata(connection), backlogs(connection))
    for alert in alerts:
        if alert not in before:
            event("alert", logging.WARNING, **alert.as_data())
    for alert in before:
        if alert not in alerts:
            event("alert_ended", logging.INFO, **alert.as_data())
    return alerts


def _suspensions(governed: Governed) -> Iterator[Alert]:
    for cell, since in governed.suspended.items():
        subject = f"a blank {cell.field}" if cell.blank else cell.field
        message = (
            f"Automation of {subject} is suspended since {since:%Y-%m-%d}: audits found too many errors."
        )
        yield Alert("suspended", governed.stratum, cell.field, message)


def _overdue(connection: sa.Connection, governed: Governed, backlog: Backlog | None) -> Iterator[Alert]:
    days = governed.document_type.audit_due_days
    if backlog and (now() - backlog.oldest).total_seconds() > days * 86_400:
        late = count_unfinished(connection, governed.stratum.key, now() - timedelta(days=days))
        message = (
            f"{late:,} {'audit has' if late == 1 else 'audits have'} waited over {days:g} "
            f"day{'s' * (days != 1)}. Errors can go unseen, and later audits cannot certify."
        )
        yield Alert("overdue_audits", governed.stratum, None, message)


def _shifts(connection: sa.Connection, governed: Governed) -> Iterator[Alert]:
    """Compare the latest decisions with the first ones under the same calibration, or since a lift."""
    key, calibration = governed.stratum.key, governed.latest.calibration
    began = next((row.at for row in list_rollouts(connection) if row.calibration == calibration), None)
    starts = [
        change.last_decision
        for change in list_changes(connection)
        if change.cell.stratum == key and not change.suspended
    ]
    after = max([last_decision_before(connection, began) if began else 0, *starts])
    first, latest = map(_shares, first_and_latest(connection, key, calibration, after, _COMPARED))
    for (kind, name), before in first.items():
        current = latest.get((kind, name))
        if (
            current
            and min(before.trials, current.trials) >= _FEWEST_COMPARED
            and has_shifted(before, current)
        ):
            message = (
                f"The share of {name} that {'is blank' if kind == 'blank_shift' else 'clears'} has gone from "
                f"{before.rate:.0%} to {current.rate:.0%} in the latest {current.trials:,} decisions. "
                "The documents or the extractor may have changed."
            )
            yield Alert(kind, governed.stratum, name, message)


def _shares(decisions: Counter[Facts]) -> dict[tuple[Kind, str], Share]:
    hits: Counter[tuple[Kind, str]] = Counter()
    trials: Counter[tuple[Kind, str]] = Counter()
    for facts, count in decisions.items():
        for name, blank, cleared in facts.fields:
            trials["blank_shift", name] += count
            hits["blank_shift", name] += count * blank
            # A suspension has an alert of its own.
            if ("suspended", name) not in facts.reasons:
                trials["cleared_shift", name] += count
                hits["cleared_shift", name] += count * cleared
    return {measure: Share(hits[measure], count) for measure, count in trials.items()}
