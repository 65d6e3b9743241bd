"""Hand on final values, or every decision, from a cursor."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson
import sqlalchemy as sa

from gate.errors import InputError
from gate.model.decision import Decision, FieldDecision, ValueRecord
from gate.model.stratum import Stratum
from gate.store.database import Store
from gate.store.finals import last_cursor, standing_between
from gate.store.history import Stored, scan, select_stored
from gate.store.ledger import marks
from gate.store.reviews import Review, Unit, reviews_of
from gate.store.rollouts import list_rollouts
from gate.store.snapshots import load_policy
from gate.store.statements import PAGE
from gate.store.tables import decisions

Final = dict[str, Any]
_HEADINGS = ("cursor", "id", "type", "extractor", "status", "settled_at", "reviewer", "decision_id", "purged")
_DETAILS = ("other_fields", "checked", "unchecked", "currencies", "markers")


def final_values(store: Store, after: int = 0) -> tuple[Iterator[Final], int]:
    """One final value for each document that was settled after the cursor, and the cursor to go on from."""
    with store.read() as connection:
        last = _no_earlier_than(after, last_cursor(connection))
    return _finals(store, after, last), last


def decision_lines(store: Store, after: int = 0) -> tuple[Iterator[bytes], int]:
    """Each decision after the cursor as JSON, and the cursor to go on from."""
    with store.read() as connection:
        last = _no_earlier_than(after, marks(connection).decision)
    return map(_decision_line, scan(store, decisions.c.seq <= last, after=after, inputs=False)), last


def as_table(store: Store, finals: Iterable[Final]) -> tuple[list[str], Iterator[list[Any]]]:
    """A header and rows, with a column for each field of the store's policies. Tables and lists are JSON."""
    with store.read() as connection:
        digests = dict.fromkeys(rollout.policy for rollout in list_rollouts(connection))
        policies = [load_policy(connection, digest) for digest in digests]
    names = dict.fromkeys(
        name for policy in policies for kind in policy.types.values() for name in kind.fields
    )

    def row(final: Final) -> list[Any]:
        fields = final["fields"] or {}
        details = final | {
            "other_fields": {name: value for name, value in fields.items() if name not in names}
        }
        cells = [
            *(final[key] for key in _HEADINGS),
            *map(fields.get, names),
            *(details[key] or None for key in _DETAILS),
        ]
        return [
            cell if cell is None or isinstance(cell, str) else orjson.dumps(cell).decode() for cell in cells
        ]

    columns = [f"fields.{name}" if name in _HEADINGS + _DETAILS else name for name in names]
    return [*_HEADINGS, *columns, *_DETAILS], map(row, finals)


def _no_earlier_than(after: int, last: int) -> int:
    if after > last:
        raise InputError(
            f"The cursor {after} is past this store's last, {last}. It comes from another store, from before "
            "a restore, or from the other kind of export. Start again from 0."
        )
    return last


def _finals(store: Store, after: int, last: int) -> Iterator[Final]:
    for start in range(after, last, PAGE):
        with store.read() as connection:
            page = _page(connection, start, min(start + PAGE, last))
        yield from page


def _page(connection: sa.Connection, after: int, until: int) -> list[Final]:
    standing = standing_between(connection, after, until)
    seqs = [settlement.decision_seq for settlement, _ in standing]
    # Reviews are read first: a purge in between then shows in the decision, and no correction is lost unseen.
    reviews = {review.seq: review for review in reviews_of(connection, seqs)}
    stored = {row.seq: row for row in select_stored(connection, decisions.c.seq.in_(seqs), inputs=False)}
    return [
        {"cursor": settlement.cursor}
        | _final(stored[settlement.decision_seq], [reviews[seq] for seq in review_seqs])
        for settlement, review_seqs in standing
    ]


def _final(stored: Stored, reviews: list[Review]) -> Final:
    review = reviews[-1] if reviews else None
    status = "auto_accepted" if not review else "rejected" if review.outcome == "rejected" else "reviewed"
    decision = stored.decision()
    heading = {
        "id": stored.document_id,
        "type": Stratum.from_key(stored.stratum).type,
        "extractor": stored.extractor,
        "status": status,
        "settled_at": (review.reviewed_at if review else stored.decided_at).isoformat(),
        "reviewer": review.reviewer if review else None,
        "decision_id": stored.decision_id,
        "purged": decision is None,
    }
    if decision is None or status == "rejected":
        return heading | {"fields": None, "checked": [], "unchecked": [], "currencies": {}, "markers": {}}
    return heading | _values(decision, reviews)


def _values(decision: Decision, reviews: list[Review]) -> Final:
    values = orjson.loads(
        orjson.dumps({name: field.content for name, field in decision.fields.items()}, default=str)
    )
    units = {name: list(_units(name, field)) for name, field in decision.fields.items()}
    checked: dict[str, Any] = {}
    for review in reviews:
        checked |= review.fields or {}
        # A person's answer replaces the whole reading, so an amount never keeps a currency that they removed.
        units |= {name: review.units.get(name, []) for name in review.fields or ()}
    placed = [unit for of_field in units.values() for unit in of_field]
    return {
        "fields": values | checked,
        "checked": list(checked),
        "unchecked": [
            name for name, field in decision.fields.items() if not field.cleared and name not in checked
        ],
        "currencies": {unit.place: unit.currency for unit in placed if unit.currency},
        "markers": {unit.place: unit.marker for unit in placed if unit.marker},
    }


def _units(name: str, field: FieldDecision) -> Iterator[Unit]:
    return (Unit(place, record.currency, record.marker) for place, record in _records(name, field))


def _records(name: str, field: FieldDecision) -> Iterator[tuple[str, ValueRecord]]:
    yield name, field
    for number, item in enumerate(field.items or (), 1):
        yield f"{name}.{number}", item
    for number, row in enumerate(field.rows or (), 1):
        for column, cell in row.items():
            yield f"{name}.{number}.{column}", cell


def _decision_line(stored: Stored) -> bytes:
    if stored.decision_json:
        return stored.decision_json.encode()
    return orjson.dumps(
        {
            "decision_id": stored.decision_id,
            "id": stored.document_id,
            "attempt": stored.attempt,
            "route": stored.route,
            "stratum": Stratum.from_key(stored.stratum).model_dump(),
            "reasons": [{"code": code, "field": field or None} for code, field in stored.facts.reasons],
            "audit": stored.audit_chance is not None,
            "policy": stored.policy,
            "calibration": stored.calibration,
            "purged_at": stored.purged_at,
        }
    )
