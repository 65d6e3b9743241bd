"""Switch running workers to another calibration, or back."""

from typing import NamedTuple

import sqlalchemy as sa

from gate.errors import InputError
from gate.model.calibration import Calibration
from gate.model.policy import Policy
from gate.routing.router import Gate
from gate.store.database import Store
from gate.store.rollouts import Rollout, add_rollout, in_use, list_rollouts
from gate.store.snapshots import load_calibration, load_policy


class Activation(NamedTuple):
    policy_name: str
    calibration: str | None
    replaces: str | None
    has_workers: bool
    """Whether anything that follows activations has ever started with this policy."""


def activate(store: Store, calibration: Calibration, policy: Policy | None = None) -> Activation:
    """Refuses a calibration that does not fit `policy`, by default the one that workers last had."""
    with store.write() as connection:
        current = in_use(list_rollouts(connection)).get((policy or calibration.policy).name)
        if policy is None:
            current = current or _only_policy(connection)
            policy = load_policy(connection, current.policy)
        if not policy.types.keys() & calibration.policy.types.keys():
            raise InputError(
                f"The calibration covers {', '.join(calibration.policy.types)}, and none of the types of the "
                f"policy '{policy.name}'. Check the file and --db."
            )
        return _switch(connection, policy, calibration, current)


def go_back(store: Store, policy: Policy | None = None) -> Activation:
    """Return to the calibration that was in use before the present one."""
    with store.write() as connection:
        name = policy.name if policy else _only_policy(connection).policy_name
        history = list_rollouts(connection, name)
        current = in_use(history).get(name)
        others = [
            row
            for row in history
            if current and row.seq < current.seq and row.calibration != current.calibration
        ]
        earlier = in_use(others).get(name)
        if not current or not earlier:
            raise InputError(f"The policy '{name}' has had no other calibration to go back to.")
        calibration = load_calibration(connection, earlier.calibration) if earlier.calibration else None
        return _switch(connection, policy or load_policy(connection, current.policy), calibration, current)


def _switch(
    connection: sa.Connection, policy: Policy, calibration: Calibration | None, current: Rollout | None
) -> Activation:
    # Building the gate is the test: what it refuses here, every worker would refuse.
    Gate(policy, calibration)
    add_rollout(connection, policy, calibration, for_workers=True, activated=True)
    return Activation(
        policy.name,
        calibration.digest if calibration else None,
        current.calibration if current else None,
        any(row.for_workers and not row.activated for row in list_rollouts(connection, policy.name)),
    )


def _only_policy(connection: sa.Connection) -> Rollout:
    current = in_use(list_rollouts(connection))
    if len(current) != 1:
        known = f"the policies {', '.join(sorted(current))}" if current else "no policy yet"
        raise InputError(f"This store has {known}. Name the workers' policy with --policy.")
    return next(iter(current.values()))
