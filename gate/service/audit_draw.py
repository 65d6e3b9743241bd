"""Draw documents for audit by a keyed hash of their id, so that no sender can tell or choose which."""

import hmac

from gate.model.calibration import Calibration
from gate.model.policy import Policy
from gate.model.stratum import Stratum


class AuditDraw:
    def __init__(self, key: bytes, policy: Policy, calibration: Calibration | None) -> None:
        self._key = key
        self._types = policy.document_types
        cells = calibration.cells if calibration else {}
        automated = {
            (cell.stratum, cell.field) for cell, fitted in cells.items() if fitted.threshold is not None
        }
        self._certified = {
            fitted.stratum.key
            for fitted in (calibration.strata if calibration else ())
            if all((fitted.stratum.key, cell.field) in automated for cell in fitted.cells)
        }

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
