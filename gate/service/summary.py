"""What one run of `gate route` came to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from gate.model.decision import Route
from gate.service.recorder import Recorded


@dataclass
class RouteSummary:
    policy: str
    calibration: str | None
    routes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    values: int = 0
    cleared: int = 0
    audits: int = 0
    already_stored: int = 0
    decided_otherwise: int = 0
    """Stored already, under another policy or calibration."""

    @property
    def documents(self) -> int:
        return self.routes.total()

    def add(self, recorded: Recorded) -> None:
        entry = recorded.entry
        self.routes[entry.route] += 1
        for code in entry.facts.codes:
            self.reasons[code] += 1
        self.values += len(entry.facts.fields)
        self.cleared += sum(cleared for _, _, cleared in entry.facts.fields)
        self.audits += entry.audit_chance is not None
        if not recorded.new:
            self.already_stored += 1
            self.decided_otherwise += (entry.policy, entry.calibration) != (self.policy, self.calibration)

    def as_data(self) -> dict[str, Any]:
        return (
            {"documents": self.documents}
            | vars(self)
            | {
                "routes": {route.value: self.routes[route] for route in Route},
                "reasons": dict(self.reasons.most_common()),
            }
        )
