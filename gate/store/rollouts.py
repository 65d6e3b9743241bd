"""Which calibrations have been in use under each policy, and which one was activated."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.calibration import Calibration
from gate.model.policy import Policy
from gate.store.columns import now
from gate.store.snapshots import keep_snapshots
from gate.store.statements import storable
from gate.store.tables import rollouts


class Rollout(NamedTuple):
    seq: int
    at: datetime
    policy_name: str
    policy: str
    calibration: str | None
    for_workers: bool
    activated: bool


def list_rollouts(connection: sa.Connection, policy_name: str | None = None) -> list[Rollout]:
    """Oldest first."""
    query = sa.select(rollouts).order_by(rollouts.c.seq)
    if policy_name is not None:
        query = query.where(rollouts.c.policy_name == storable(policy_name))
    return [Rollout(*row) for row in connection.execute(query)]


def add_rollout(
    connection: sa.Connection,
    policy: Policy,
    calibration: Calibration | None,
    *,
    for_workers: bool = False,
    activated: bool = False,
) -> None:
    """Keep both by digest. Mere use is noted only when it is a change."""
    pair = {"policy": policy.digest, "calibration": calibration.digest if calibration else None}
    alike = [row for row in list_rollouts(connection, policy.name) if row.for_workers == for_workers]
    is_first = all(row.activated for row in alike)
    if activated or is_first or (alike[-1].policy, alike[-1].calibration) != tuple(pair.values()):
        keep_snapshots(connection, policy, calibration)
        kind = {"for_workers": for_workers, "activated": activated}
        connection.execute(
            rollouts.insert().values(at=now(), policy_name=storable(policy.name), **pair, **kind)
        )


def activation_for(connection: sa.Connection, policy_name: str, started_with: str | None) -> Rollout | None:
    """The activation that overrides the calibration a worker was started with, if one does.

    A restart with the old command line must not undo an activation, and a start with a calibration that
    is newer than the activation must not be overridden by it.
    """
    history = list_rollouts(connection, policy_name)
    known_since = next((row.seq for row in history if row.calibration == started_with), None)
    latest = next((row for row in reversed(history) if row.activated), None)
    if latest and (started_with is None or (known_since is not None and known_since <= latest.seq)):
        return latest
    return None


def in_use(history: Iterable[Rollout]) -> dict[str, Rollout]:
    """By policy name: what workers were last given, or else what was last used."""
    return {row.policy_name: row for row in sorted(history, key=lambda row: (row.for_workers, row.seq))}
