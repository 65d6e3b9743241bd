"""Policies and calibrations, kept by digest."""

from functools import lru_cache

import orjson
import sqlalchemy as sa

from gate.model.calibration import Calibration
from gate.model.digest import digest_bytes
from gate.model.policy import Policy
from gate.store.errors import DamagedRecordError, StoreError
from gate.store.statements import insert_missing
from gate.store.tables import snapshots


def keep_snapshots(connection: sa.Connection, policy: Policy, calibration: Calibration | None) -> None:
    bodies = {policy.digest: policy.to_json().decode()}
    if calibration and not connection.scalar(
        sa.select(sa.exists().where(snapshots.c.digest == calibration.digest))
    ):
        bodies[calibration.digest] = calibration.to_json().decode()
    insert_missing(
        connection, snapshots, [{"digest": digest, "body": body} for digest, body in bodies.items()]
    )


def load_policy(connection: sa.Connection, digest: str) -> Policy:
    return Policy.model_validate(orjson.loads(_body(connection, digest)))


def load_calibration(connection: sa.Connection, digest: str) -> Calibration:
    body, name = _body(connection, digest), f"The stored calibration {digest}"
    if digest_bytes(body.encode()) != digest:
        raise DamagedRecordError(f"{name} is damaged. Restore the store from a backup.")
    return _read_calibration(body, name)


# The dashboard and the alerts read the same few again and again.
_read_calibration = lru_cache(maxsize=8)(Calibration.from_json)


def _body(connection: sa.Connection, digest: str) -> str:
    body: str | None = connection.scalar(sa.select(snapshots.c.body).where(snapshots.c.digest == digest))
    if body is None:
        raise StoreError(f"The store holds no policy or calibration with the digest {digest}.")
    return body
