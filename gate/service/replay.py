"""Work out stored decisions again: to prove them, or to see what another calibration would change."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import orjson

from gate.errors import CalibrationError
from gate.model.calibration import Calibration
from gate.model.decision import Decision
from gate.model.policy import Policy
from gate.model.stratum import Stratum
from gate.routing.router import Gate
from gate.service.archive import Archive, decide_again
from gate.store.database import Store
from gate.store.entries import Facts
from gate.store.errors import DamagedRecordError
from gate.store.history import Stored, read_decision
from gate.store.rollouts import list_rollouts
from gate.store.snapshots import load_calibration, load_policy
from gate.version import __version__

EXAMPLES = 20
_DAMAGED = "the stored record, which is damaged"


@dataclass
class Replay:
    same: int = 0
    differing: int = 0
    other_version: int = 0
    """Made by another release, and not reproduced by this one."""
    purged: int = 0
    """The input, or an earlier attempt that it depends on, is gone."""
    examples: list[dict[str, Any]] = field(default_factory=list)


def replay(store: Store, decisions: Iterable[Stored]) -> Replay:
    archive, result = Archive(store), Replay()
    for stored in decisions:
        try:
            previous = None if stored.purged_at else archive.earlier_attempts(stored)
            if previous is None:
                result.purged += 1
                continue
            differences = _differences(archive, stored, previous)
        except CalibrationError:
            result.other_version += 1
            continue
        except DamagedRecordError:
            differences = [_DAMAGED]
        if not differences:
            result.same += 1
        elif stored.release != __version__ and differences != [_DAMAGED]:
            result.other_version += 1
        else:
            result.differing += 1
            if len(result.examples) < EXAMPLES:
                result.examples.append(_example(stored) | {"differs_in": differences})
    return result


def _differences(archive: Archive, stored: Stored, previous: list[Decision]) -> list[str]:
    extraction = stored.extraction()
    if extraction is None or (then := stored.decision_json) is None:
        return [_DAMAGED]
    decision = decide_again(archive.gate_of(stored), stored, extraction, previous)
    if decision.route != stored.route:
        return ["route"]
    text = decision.model_dump_json()
    if text == then:
        return []
    before, again = read_decision(then, stored.decision_id).model_dump(mode="json"), orjson.loads(text)
    return [key for key in again if again[key] != before[key]]


@dataclass
class Forecast:
    compared: int = 0
    purged: int = 0
    not_covered: int = 0
    """Of a document type that the new policy or calibration lacks, or made under a policy of another name."""
    routes: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By stratum, stored route and new route."""
    values: Counter[tuple[str, str, bool, bool]] = field(default_factory=Counter)
    """By stratum, field, and whether it cleared then and would now."""
    examples: list[dict[str, Any]] = field(default_factory=list)

    @property
    def changed(self) -> int:
        return sum(count for (_, then, now), count in self.routes.items() if then != now)

    def route_changes(self) -> list[dict[str, Any]]:
        return [
            {"stratum": stratum, "was": then, "would_be": now, "decisions": count}
            for (stratum, then, now), count in sorted(self.routes.items())
            if then != now
        ]

    def field_changes(self) -> list[dict[str, Any]]:
        return [
            {
                "stratum": stratum,
                "field": name,
                "still_cleared": self.values[stratum, name, True, True],
                "newly_cleared": self.values[stratum, name, False, True],
                "newly_held": self.values[stratum, name, True, False],
                "still_held": self.values[stratum, name, False, False],
            }
            for stratum, name in sorted({key[:2] for key in self.values})
        ]

    def add(self, stored: Stored, decision: Decision) -> None:
        stratum = str(decision.stratum)
        self.compared += 1
        self.routes[stratum, stored.route, decision.route.value] += 1
        cleared_then = {name for name, _, cleared in stored.facts.fields if cleared}
        for name, _, cleared in Facts.of(decision).fields:
            self.values[stratum, name, name in cleared_then, cleared] += 1
        if decision.route != stored.route and len(self.examples) < EXAMPLES:
            self.examples.append(_example(stored) | {"was": stored.route, "would_be": decision.route.value})


def forecast(
    store: Store, decisions: Iterable[Stored], policy: Policy | None, calibration: Calibration | None
) -> Forecast:
    """What would change under another policy, another calibration, or both. Nothing is stored."""
    archive, result = Archive(store), Forecast()
    gate_for = _new_gates(store, policy, calibration)
    for stored in decisions:
        extraction, previous = stored.extraction(), archive.earlier_attempts(stored)
        if extraction is None or previous is None:
            result.purged += 1
        elif router := gate_for(stored):
            result.add(stored, decide_again(router, stored, extraction, previous))
        else:
            result.not_covered += 1
    return result


def _new_gates(
    store: Store, policy: Policy | None, calibration: Calibration | None
) -> Callable[[Stored], Gate | None]:
    gates: dict[tuple[str, str | None], Gate] = {}
    given = policy or (calibration.policy if calibration else None)
    with store.read() as connection:
        # As in an activation. Where the store knows no policy of this name, it has been renamed.
        namesakes = {row.policy for row in list_rollouts(connection, given.name)} if given else set()

    def gate_for(stored: Stored) -> Gate | None:
        if namesakes and stored.policy not in namesakes:
            return None
        if given and Stratum.from_key(stored.stratum).type not in given.types:
            return None
        key = ("" if policy else stored.policy, None if calibration else stored.calibration)
        if key not in gates:
            with store.read() as connection:
                new_policy = policy or load_policy(connection, stored.policy)
                new_calibration = load_calibration(connection, key[1]) if key[1] else calibration
            try:
                gates[key] = Gate(new_policy, new_calibration)
            except CalibrationError:
                if policy or not calibration:
                    raise
                # The policy has changed since, and the calibration carries the one that it was made for.
                gates[key] = Gate(calibration.policy, calibration)
        return gates[key]

    return gate_for


def _example(stored: Stored) -> dict[str, Any]:
    return {"id": stored.document_id, "decision_id": stored.decision_id}
