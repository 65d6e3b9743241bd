"""The gate: one pure function from an extraction to a decision."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gate.checks.inspection import Inspection, Inspector
from gate.errors import InputError
from gate.model.calibration import Calibration
from gate.model.decision import Decision, Route
from gate.model.extraction import Extraction
from gate.model.policy import Policy
from gate.model.reasons import (
    GateFault,
    NotCertified,
    PolicyGap,
    PossibleDuplicate,
    Reason,
    Suspended,
    UnknownStratum,
)
from gate.model.stratum import CellKey, Stratum
from gate.routing.compatibility import require_compatible
from gate.routing.field_records import field_records, unread_records
from gate.routing.loop import Decider
from gate.routing.retry import consider_retry, numbered_after
from gate.routing.retry_changes import check_changes
from gate.routing.scoring import stratum_scorers


class Gate(Decider):
    """Routes extractions. Without a calibration it clears nothing. Safe to share between threads."""

    def __init__(self, policy: Policy, calibration: Calibration | None = None) -> None:
        self.policy = policy
        self.calibration = calibration
        self._inspectors = {name: Inspector(kind) for name, kind in policy.document_types.items()}
        if calibration:
            require_compatible(policy, calibration)
        self._scorers = stratum_scorers(calibration) if calibration else {}

    def decide(
        self,
        extraction: Extraction | Mapping[str, Any],
        *,
        previous: Sequence[Decision] = (),
        suspended: Collection[CellKey] = frozenset(),
        duplicate_of: str | None = None,
    ) -> Decision:
        """Send one document to auto-accept, retry or review.

        `previous` holds the decisions on this document's earlier attempts, and `suspended` the
        cells that may not clear, each a `gate.model.stratum.CellKey`.
        A malformed record raises `InputError`. Any fault after that ends in review, with a reason.
        """
        if suspended and not isinstance(next(iter(suspended)), tuple):
            raise InputError("suspended holds cells, not names: CellKey(decision.stratum.key, field, blank).")
        extraction = numbered_after(Extraction.parse(extraction), previous)
        earlier = [decision for decision in previous if decision.attempt < extraction.attempt]
        stratum = self.policy.stratum_of(extraction)
        heading = {
            "decision_id": extraction.content_digest(),
            "id": extraction.id,
            "attempt": extraction.attempt,
            "stratum": stratum,
            "policy": self.policy.digest,
            "policy_name": self.policy.name,
            "calibration": self.calibration.digest if self.calibration else None,
        }
        reasons: list[Reason]
        if inspector := self._inspectors.get(extraction.type):
            try:
                outcome = self._judge(
                    inspector.inspect(extraction), stratum, earlier, suspended, duplicate_of
                )
                return Decision.model_validate(heading | outcome)
            except Exception as error:
                reasons = [GateFault(error=f"{type(error).__name__}: {error}")]
        else:
            gap = f"it has no document type '{extraction.type}', only {', '.join(sorted(self._inspectors))}"
            reasons = [PolicyGap(gap=gap), UnknownStratum(stratum=str(stratum))]
        outcome = {"route": Route.REVIEW, "fields": unread_records(extraction), "reasons": reasons}
        return Decision.model_validate(heading | outcome)

    def _judge(
        self,
        inspection: Inspection,
        stratum: Stratum,
        earlier: Sequence[Decision],
        suspended: Collection[CellKey],
        duplicate_of: str | None,
    ) -> dict[str, Any]:
        reasons = list(inspection.reasons)
        if inspection.extraction.attempt > 1:
            reasons += check_changes(inspection, earlier)
        if duplicate_of is not None and inspection.document_type.hold_duplicates:
            reasons.append(PossibleDuplicate(duplicate_of=duplicate_of))
        records, key = field_records(inspection), stratum.key
        gated = {name: field for name, field in inspection.fields.items() if field.spec.gated}
        reasons += [Suspended(field=name) for name in gated if (key, name, gated[name].blank) in suspended]

        if scorer := self._scorers.get(key):
            held = {name for reason in reasons for name in reason.named_fields or gated}
            assessments = scorer.assess(inspection)
            for name, assessment in assessments.items():
                records[name].update(
                    score=assessment.score,
                    probability=assessment.probability,
                    threshold=assessment.threshold,
                    cleared=assessment.objection is None and name not in held,
                )
                if assessment.objection:
                    reasons.append(assessment.objection)
            if not reasons:
                reasons += scorer.check_document(assessments)
        elif self.calibration:
            reasons.append(UnknownStratum(stratum=str(stratum)))
        else:
            why = "the gate has no calibration"
            reasons += [NotCertified(field=name, blank=field.blank, why=why) for name, field in gated.items()]

        feedback, stops = consider_retry(inspection, reasons, earlier)
        return {
            "route": Route.RETRY if feedback else Route.REVIEW if reasons else Route.AUTO_ACCEPT,
            "fields": records,
            "totals": inspection.totals,
            "reasons": [*reasons, *stops],
            "feedback": feedback,
        }
