"""Draw documents for audit by a keyed hash of their id, so that no sender can tell or choose which."""

import hmac
from collections.abc import Collection

from gate.model.calibration import Calibration, StratumCalibration
from gate.model.policy import Policy
from gate.model.stratum import CellKey, Stratum


class AuditDraw:
    def __init__(
        self, key: bytes, policy: Policy, calibration: Calibration | None, suspended: Collection[CellKey] = ()
    ) -> None:
        self._key = key
        self._types = policy.document_types
        strata = calibration.strata if calibration else ()
        self._certified = {fitted.stratum.key for fitted in strata if _is_certified(fitted)}
        # A suspended cell earns its way back on new audits alone.
        self._certified -= {cell.stratum for cell in suspended}

    def chance_if_drawn(self, document_id: str, stratum: Stratum) -> float | None:
        """The chance that the document had, if it is drawn. It never depends on scores or route."""
        document_type = self._types.get(stratum.type)
        if document_type is None:
            return None
        chance = document_type.audit_rate
        if chance and stratum.key not in self._certified:
            chance = max(chance, document_type.uncertified_audit_rate)
        lot = int.from_bytes(hmac.digest(self._key, document_id.encode(), "sha256")[:6]) / 2**48
        return chance if lot < chance else None


def _is_certified(fitted: StratumCalibration) -> bool:
    """Whether any document of the stratum can be accepted automatically."""
    return every_field_certified(fitted) and not lacks_document_threshold(fitted)


def every_field_certified(fitted: StratumCalibration) -> bool:
    automated = {cell.field for cell in fitted.cells if cell.threshold is not None}
    return all(cell.field in automated for cell in fitted.cells)


def lacks_document_threshold(fitted: StratumCalibration) -> bool:
    return fitted.documents.budget is not None and fitted.documents.threshold is None
