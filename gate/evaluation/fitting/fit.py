"""`calibrate`: from labelled extractions to a calibration."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import get_args

from threadpoolctl import threadpool_limits

from gate.errors import CalibrationError
from gate.evaluation.fitting.certification import certify_stratum
from gate.evaluation.fitting.cross_fit import fit_held_out, fit_out_of_fold
from gate.evaluation.fitting.examples import Document, build_documents
from gate.evaluation.pairing import Pairing, pair
from gate.model.calibration import Calibration, Method
from gate.model.extraction import Extraction
from gate.model.label import Label
from gate.model.policy import Policy
from gate.model.stratum import CellKey, Stratum
from gate.routing.evidence import EVIDENCE_VERSION

_NOTES = {
    "duplicate": "Documents that repeat another's text or id in their stratum, and count once",
    "selected": "Selected labels, which train the scorer and certify nothing",
    "thinned": "Labels from oversampled tags, which train the scorer and certify nothing",
    "ambiguous": "Values counted as wrong because a missing locale or date_order leaves them ambiguous",
}
# With `holdout`, each ten distinct documents are dealt out like this.
_FIELD_ROLES = ("fit", "fields", "fields", "fit", "fields") * 2
_DOCUMENT_ROLES = ("fit", "fields", "documents") * 3 + ("fields",)


def calibrate(
    policy: Policy,
    extractions: Iterable[Extraction],
    labels: Iterable[Label],
    *,
    seed: int = 0,
    method: Method = "auto",
    holdout: bool = False,
    stale: Mapping[CellKey, Collection[str]] | None = None,
) -> Calibration:
    """Fit a scorer and certify a threshold for each cell.

    The promise assumes that the labels are right and are a random sample of each stratum's traffic. Fix the
    seed beforehand: trying seeds until a cell passes voids it. `holdout` keeps separate labels for the fit,
    the fields and the documents, which makes the guarantee exact and takes more labels. `stale` names, for a
    cell, the documents that may no longer certify it. The result's `notes` say what was left out.
    """
    pairing = pair(policy, map(Extraction.parse, extractions), map(Label.model_validate, labels))
    return calibrate_pairs(policy, pairing, seed=seed, method=method, holdout=holdout, stale=stale)


def calibrate_pairs(
    policy: Policy,
    pairing: Pairing,
    *,
    seed: int,
    method: Method,
    holdout: bool,
    stale: Mapping[CellKey, Collection[str]] | None = None,
) -> Calibration:
    if method not in get_args(Method):
        raise CalibrationError(f"'{method}' is not a method. Choose from: {', '.join(get_args(Method))}.")
    left_out: Counter[str] = Counter()
    documents = build_documents(policy, pairing.pairs, seed, stale or {}, left_out)
    # One thread adds numbers in one order, so the file is the same on any number of cores.
    with threadpool_limits(limits=1):
        if holdout:
            parts = _hold_out(policy, documents)
            fitted = fit_held_out(parts["fit"], sorted(parts["fields"] + parts["documents"], key=_original))
            for_fields = _by_stratum(parts["fields"])
            for_documents = _by_stratum(parts["documents"])
        else:
            fitted = fit_out_of_fold(documents)
            for_fields = for_documents = _by_stratum(documents)
        strata = []
        for stratum in sorted(_by_stratum(documents), key=lambda stratum: stratum.key):
            document_type = policy.document_types[stratum.type]
            whole = for_fields if document_type.max_document_error is None else for_documents
            strata.append(
                certify_stratum(
                    stratum, document_type, for_fields[stratum], whole[stratum], fitted.doubts_seen, method
                )
            )
    notes = [f"{note}: {left_out[kind]:,}." for kind, note in _NOTES.items() if left_out[kind]]
    return Calibration(
        evidence_version=EVIDENCE_VERSION,
        policy=policy,
        seed=seed,
        method=method,
        holdout=holdout,
        notes=(*(notice.summary for notice in pairing.notices), *notes),
        strata=tuple(strata),
        scorer=fitted.scorer,
    )


def _original(document: Document) -> int:
    return document.original


def _by_stratum(documents: Iterable[Document]) -> dict[Stratum, list[Document]]:
    grouped: dict[Stratum, list[Document]] = defaultdict(list)
    for document in documents:
        grouped[document.stratum].append(document)
    return grouped


def _hold_out(policy: Policy, documents: Sequence[Document]) -> dict[str, list[Document]]:
    """Deal out the documents. Those that could certify nothing all go to the fit."""
    roles: dict[int, str] = {}
    for document in documents:
        if document.original not in roles and any(example.certifies for example in document.examples):
            has_budget = policy.document_types[document.stratum.type].max_document_error is not None
            deal = _DOCUMENT_ROLES if has_budget else _FIELD_ROLES
            roles[document.original] = deal[document.original % len(deal)]
    parts: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        parts[roles.get(document.original, "fit")].append(document)
    return parts
