"""Calibrate from the store: reviews and audits train the scorer, and only audits certify."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from gate.errors import CalibrationError
from gate.evaluation.fitting.fit import calibrate_pairs
from gate.evaluation.notices import Notice
from gate.evaluation.pairing import Pair, Pairing
from gate.model.calibration import Calibration, Cell, Method
from gate.model.extraction import Extraction
from gate.model.label import Label
from gate.model.policy import Policy
from gate.model.stratum import CellKey
from gate.service.oversight.progress import UsableAudits, try_documents_again_at
from gate.store.audits import WHOLE_DOCUMENT, Backlog, backlogs
from gate.store.database import Store
from gate.store.history import select_stored
from gate.store.ledger import marks
from gate.store.recalibrations import add_recalibration
from gate.store.reviews import reviewed_decisions, reviews_of
from gate.store.statements import in_pages
from gate.store.suspensions import Change, latest_suspensions
from gate.store.tables import decisions

SEED = 0
"""Fixed, so that running the command again on the same audits cannot give a luckier result."""

_DOCUMENTS_AT_ONCE = 50
_LEFT_OUT = {
    "purged": "Reviews and audits left out because their document was purged",
    "unknown_type": "Reviews and audits of a type that the policy does not name",
    "out_of_order": "Audits that certify nothing yet, because one drawn before them is unfinished",
    "stale": "Audits from before a suspension, which cannot certify the suspended cell",
}


class _Labelled(NamedTuple):
    seq: int
    drawn_in: str
    chance: float | None
    """None unless it is an audit that may certify."""
    extraction: Extraction
    fields: dict[str, object]


def calibrate_from_store(
    store: Store, policy: Policy, *, method: Method = "auto", holdout: bool = False
) -> Calibration:
    """Fit and certify, and note the attempt, so that the next is suggested only when it is due.

    It activates nothing and lifts no suspension. The result's `notes` say what was left out.
    """
    # In the writer's turn, so that all of these describe one moment.
    with store.write() as connection:
        last_suspension = marks(connection).suspension
        suspensions = latest_suspensions(connection)
        unfinished = backlogs(connection)
        usable = UsableAudits(connection, unfinished, suspensions).counts()
        reviewed = reviewed_decisions(connection)
    pairing, stale = _pair_up(store, policy, reviewed, unfinished, suspensions)
    if not pairing.pairs:
        raise CalibrationError(
            " ".join([f"{store} holds no reviews or audits to learn from.", *map(str, pairing.notices)])
            + " Route documents, and work the queue in `gate serve`."
        )
    calibration = calibrate_pairs(policy, pairing, seed=SEED, method=method, holdout=holdout, stale=stale)
    cells = {
        key: (cell.threshold is not None, _try_again_at(cell, usable.get(key, 0)))
        for key, cell in calibration.cells.items()
    }
    for part in calibration.strata:
        if part.documents.budget is not None:
            key = CellKey(part.stratum.key, WHOLE_DOCUMENT, False)
            certified = part.documents.threshold is not None
            cells[key] = (certified, None if certified else try_documents_again_at(usable.get(key, 0), part))
    with store.write() as connection:
        add_recalibration(connection, calibration.digest, last_suspension, cells)
    return calibration


def _try_again_at(cell: Cell, usable: int) -> int | None:
    return usable + cell.plan.more_labels if cell.plan and cell.plan.more_labels else None


def _pair_up(
    store: Store,
    policy: Policy,
    reviewed: list[int],
    unfinished: Mapping[str, Backlog],
    suspensions: Mapping[CellKey, Change],
) -> tuple[Pairing, dict[CellKey, set[str]]]:
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    by_stratum: defaultdict[str, dict[tuple[str, int], _Labelled]] = defaultdict(dict)
    for labelled in _labelled(store, policy, reviewed, unfinished, left_out):
        kept = by_stratum[policy.stratum_of(labelled.extraction).key]
        version = (labelled.extraction.id, labelled.extraction.attempt)
        # Of a document's versions the latest counts, but an audit never gives way to a review.
        if labelled.chance or version not in kept or not kept[version].chance:
            kept[version] = labelled

    pairs = []
    stale: defaultdict[CellKey, set[str]] = defaultdict(set)
    for stratum, kept in sorted(by_stratum.items()):
        # A rate that changes over time is still the same for every document at each moment, so each audit
        # is a fair draw and none needs thinning. That fails only where a new policy merges old strata.
        merged = len({each.drawn_in for each in kept.values()}) > 1
        for _, (seq, drawn_in, chance, extraction, fields) in sorted(kept.items()):
            sample: Literal["random", "selected"] = "random" if chance else "selected"
            weight = 1 / chance if chance and merged else 1
            pairs.append(
                Pair(extraction, Label(id=extraction.id, fields=fields, sample=sample, weight=weight))
            )
            too_old = [
                cell._replace(stratum=stratum)
                for cell, suspension in suspensions.items()
                if chance and cell.stratum == drawn_in and seq <= suspension.last_decision
            ]
            for cell in too_old:
                stale[cell].add(extraction.id)
            if too_old:
                left_out["stale"].append(extraction.id)
    notices = [
        notice for code, what in _LEFT_OUT.items() for notice in Notice.about(left_out[code], code, what)
    ]
    labels = {label.id: label for _, label in pairs}
    extractors = {extraction.extractor for extraction, _ in pairs}
    return Pairing(pairs, labels, 0, extractors, set(), notices), stale


def _labelled(
    store: Store,
    policy: Policy,
    reviewed: list[int],
    unfinished: Mapping[str, Backlog],
    left_out: defaultdict[str, list[str]],
) -> Iterator[_Labelled]:
    for seqs in in_pages(reviewed, _DOCUMENTS_AT_ONCE):
        with store.read() as connection:
            reviews = {review.decision_seq: review for review in reviews_of(connection, seqs)}
            page = select_stored(connection, decisions.c.seq.in_(seqs))
        for stored in page:
            review, extraction = reviews[stored.seq], stored.extraction()
            if extraction is None or review.labels is None:
                left_out["purged"].append(stored.document_id)
            elif extraction.type not in policy.types:
                left_out["unknown_type"].append(stored.document_id)
            elif review.labels:
                # Hard audits are the ones put off, so what follows an unfinished one is no fair sample yet.
                in_order = (
                    stored.stratum not in unfinished or stored.seq < unfinished[stored.stratum].first_seq
                )
                if review.audit and not in_order:
                    left_out["out_of_order"].append(stored.document_id)
                chance = stored.audit_chance if review.audit and in_order else None
                yield _Labelled(stored.seq, stored.stratum, chance, extraction, review.labels)
