"""`calibrate`: from labelled extractions to a calibration."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import get_args

from threadpoolctl import threadpool_limits

from gate.errors import CalibrationError
from gate.evaluation.fitting.certification import certify_stratum
from gate.evaluation.fitting.cross_fit import fit_out_of_fold, score_held_out
from gate.evaluation.fitting.documents import Labelled, distinct_documents
from gate.evaluation.fitting.examples import Document, Examiner
from gate.evaluation.pairing import Extractions, Labels, Pairing, pair
from gate.model.calibration import Calibration, Method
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
_MOST_LEARNED = 10_000
_FEWEST_LEARNED_A_STRATUM = 300


def calibrate(
    policy: Policy,
    extractions: Extractions,
    labels: Labels,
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
    pairing = pair(policy, extractions, labels)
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
    labelled = distinct_documents(policy, pairing.pairs, seed, left_out)
    roles = _held_out_roles(policy, labelled) if holdout else {}
    learned = _to_learn_from([each for each in labelled if each.original not in roles])
    examiner = Examiner(policy, stale or {}, left_out)
    examined = [examiner.examine(each, to_learn_from=True) for each in labelled if each.original in learned]
    # One thread adds numbers in one order, so the file is the same on any number of cores.
    with threadpool_limits(limits=1):
        scorer = fit_out_of_fold(examined)
        documents = [] if holdout else [each.document for each in examined]
        del examined
        rest = (
            examiner.examine(each, to_learn_from=False) for each in labelled if each.original not in learned
        )
        documents += score_held_out(scorer, rest)

        by_stratum: dict[Stratum, list[Document]] = {each.stratum: [] for each in labelled}
        for document in documents:
            by_stratum[document.stratum].append(document)
        strata = []
        for stratum in sorted(by_stratum, key=lambda stratum: stratum.key):
            document_type = policy.document_types[stratum.type]
            for_fields = for_documents = by_stratum[stratum]
            if holdout and document_type.max_document_error is not None:
                for_fields = [d for d in for_documents if roles.get(d.original) != "documents"]
                for_documents = [d for d in for_documents if roles.get(d.original) == "documents"]
            strata.append(certify_stratum(stratum, document_type, for_fields, for_documents, method))
    notes = [f"{note}: {left_out[kind]:,}." for kind, note in _NOTES.items() if left_out[kind]]
    return Calibration(
        evidence_version=EVIDENCE_VERSION,
        policy=policy,
        seed=seed,
        method=method,
        holdout=holdout,
        notes=(*(notice.summary for notice in pairing.notices), *notes),
        strata=tuple(strata),
        scorer=scorer,
    )


def _held_out_roles(policy: Policy, labelled: Sequence[Labelled]) -> dict[int, str]:
    """Deal out the distinct documents that the fit must not see. It gets all that could certify nothing."""
    roles: dict[int, str] = {}
    for each in labelled:
        if each.random:
            has_budget = policy.document_types[each.stratum.type].max_document_error is not None
            deal = _DOCUMENT_ROLES if has_budget else _FIELD_ROLES
            roles.setdefault(each.original, deal[each.original % len(deal)])
    return {original: role for original, role in roles.items() if role != "fit"}


def _to_learn_from(labelled: Sequence[Labelled]) -> set[int]:
    """Past some thousands, more documents hardly improve the scorer. The rest only certify."""
    most = max(_FEWEST_LEARNED_A_STRATUM, _MOST_LEARNED // len({each.stratum for each in labelled} or [0]))
    taken: Counter[Stratum] = Counter()
    learned = set()
    for each in labelled:
        taken[each.stratum] += 1
        if taken[each.stratum] <= most:
            learned.add(each.original)
    return learned
