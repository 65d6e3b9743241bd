"""How the gate has done over a period, and what is waiting now."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from gate.model.decision import Route
from gate.model.stratum import Stratum
from gate.service.oversight.health import Health, health_of
from gate.store.backlog import Waiting, waiting_for_retry, waiting_for_review
from gate.store.columns import now
from gate.store.database import Store
from gate.store.dead_letters import count_dead_letters
from gate.store.rollouts import Rollout, in_use, list_rollouts
from gate.store.tallies import Counts, read_tallies


@dataclass(frozen=True)
class Blocker:
    code: str
    field: str | None
    decisions: int
    alone: int
    """Decisions with no other reason: mending this one would automate them."""


@dataclass(frozen=True)
class FieldStatus:
    name: str
    values: int
    """Blanks included."""
    blank: int
    cleared: int


@dataclass(frozen=True)
class Backlog:
    documents: int
    oldest: datetime | None
    oldest_age_seconds: float | None

    @classmethod
    def of(cls, parts: Iterable[Waiting]) -> "Backlog":
        waiting = [part for part in parts if part.since]
        oldest = min((part.since for part in waiting if part.since), default=None)
        age = max(0.0, round((now() - oldest).total_seconds(), 1)) if oldest else None
        return cls(sum(part.documents for part in waiting), oldest, age)


@dataclass(frozen=True)
class StratumStatus:
    stratum: Stratum
    decisions: int
    routes: dict[str, int]
    audits: int
    reasons: dict[str, int]
    """Decisions by reason code."""
    blockers: list[Blocker]
    """The greatest first."""
    fields: list[FieldStatus]
    queue: Backlog


@dataclass(frozen=True)
class Status:
    since: datetime
    until: datetime | None
    decisions: int
    routes: dict[str, int]
    strata: list[StratumStatus]
    queue: Backlog
    retries: Backlog
    """Sent back to an extractor that has not answered."""
    dead_letters: int
    in_use: list[Rollout]
    """One for each policy name."""
    health: Health

    def as_data(self) -> dict[str, Any]:
        data = asdict(self) | {"in_use": [rollout._asdict() for rollout in self.in_use]}
        for part in data["strata"]:
            part["stratum"] = part["stratum"].model_dump()
        return data | {"health": self.health.as_data()}


def status_of(store: Store, since: datetime, until: datetime | None = None) -> Status:
    """Counts are for the period. The queue, retries and dead letters are as they stand now."""
    with store.read() as connection:
        counts = read_tallies(connection, since, until)
        queue = waiting_for_review(connection)
        retries = waiting_for_retry(connection)
        dead_letters = count_dead_letters(connection)
        rollouts = list_rollouts(connection)
        health = health_of(connection, since, until)
    strata = [
        _stratum_status(key, counts.get(key, Counter()), queue.get(key, Waiting()))
        for key in sorted(counts.keys() | queue.keys())
    ]
    routes = {route.value: sum(stratum.routes[route] for stratum in strata) for route in Route}
    return Status(
        since,
        until,
        sum(routes.values()),
        routes,
        strata,
        Backlog.of(queue.values()),
        Backlog.of([retries]),
        dead_letters,
        list(in_use(rollouts).values()),
        health,
    )


def _stratum_status(key: str, counts: Counts, waiting: Waiting) -> StratumStatus:
    def of_kind(kind: str) -> list[tuple[str, str, int]]:
        prefix = f"{kind}:"
        return [
            (measure.removeprefix(prefix), field, total)
            for (measure, field), total in sorted(counts.items())
            if measure.startswith(prefix)
        ]

    routes = {route.value: counts[f"route:{route}", ""] for route in Route}
    blockers = [
        Blocker(code, field or None, total, counts[f"alone:{code}", field])
        for code, field, total in of_kind("reason")
    ]
    fields = []
    for name in sorted({field for _, field, _ in of_kind("value") + of_kind("blank")}):
        blank = counts["blank:cleared", name] + counts["blank:held", name]
        values = blank + counts["value:cleared", name] + counts["value:held", name]
        fields.append(
            FieldStatus(name, values, blank, counts["value:cleared", name] + counts["blank:cleared", name])
        )
    return StratumStatus(
        Stratum.from_key(key),
        sum(routes.values()),
        routes,
        counts["audit", ""],
        {code: total for code, _, total in of_kind("code")},
        sorted(blockers, key=lambda blocker: (-blocker.decisions, -blocker.alone)),
        fields,
        Backlog.of([waiting]),
    )
