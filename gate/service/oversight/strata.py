"""Each stratum that has had traffic, with the policy and calibration that now decide it."""

from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.calibration import Calibration
from gate.model.policy import DocumentType
from gate.model.stratum import CellKey, Stratum
from gate.store.rollouts import in_use, list_rollouts
from gate.store.snapshots import load_calibration, load_policy
from gate.store.suspensions import suspended_cells
from gate.store.tallies import stratum_keys
from gate.store.trends import Latest, latest_decision


class Governed(NamedTuple):
    stratum: Stratum
    latest: Latest
    document_type: DocumentType
    calibration: Calibration | None
    suspended: dict[CellKey, datetime]


def governed_strata(connection: sa.Connection) -> list[Governed]:
    """A stratum whose type the policy does not name has no cells, and is left out."""
    policy_of = cache(partial(load_policy, connection))
    calibration_of = cache(partial(load_calibration, connection))
    suspended_under = cache(partial(suspended_cells, connection))
    current = in_use(list_rollouts(connection))
    found = []
    for key in sorted(stratum_keys(connection).values()):
        stratum, latest = Stratum.from_key(key), latest_decision(connection, key)
        rollout = current.get(policy_of(latest.policy).name)
        # An activation counts before any document has met it.
        source = rollout if rollout and rollout.at > latest.decided_at else latest
        if document_type := policy_of(source.policy).document_types.get(stratum.type):
            calibration = calibration_of(source.calibration) if source.calibration else None
            suspended = suspended_under(source.calibration)
            own = {cell: since for cell, since in suspended.items() if cell.stratum == key}
            found.append(Governed(stratum, latest, document_type, calibration, own))
    return found
