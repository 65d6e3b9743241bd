"""Facts about a table or a list, which is right only if every part of it is."""

from decimal import Decimal
from itertools import permutations
from math import log1p

from gate.checks.values import ReadValue
from gate.routing.evidence.facts import Doubt, Evidence

_PRODUCT_SLACK = 0.011
_MOST_NUMERIC_COLUMNS = 5
_FIRST_ROWS = 8


def add_part_facts(evidence: Evidence) -> None:
    value, facts = evidence.value, evidence.facts
    parts = [part for _, _, part in value.scalars() if part.spec.gated]
    filled = [part for part in parts if not part.blank]
    rows = len(value.rows or value.items or ())
    facts["form.rows"] = log1p(rows)
    if len(filled) < len(parts):
        facts["gaps.any"] = 1
        facts["gaps.share"] = 2 * (1 - len(filled) / len(parts))
    if len(set(value.reading.key.split("\n"))) < rows:
        facts["repeats.row"] = 1

    confidences = [c for part in (value, *filled) if (c := part.claim.confidence) is not None]
    evidence.confidence = min(confidences, default=None)
    sightings = [part.sighting for part in filled if part.sighting]
    if unfound := sum(sighting.span is None for sighting in sightings):
        facts[Doubt.NOT_FOUND.value] = 1
        facts["found.share_not"] = 2 * unfound / len(sightings)
    elif sightings:
        facts["found.yes"] = 1
    if any(sighting.quote == "not_found" for sighting in sightings):
        facts[Doubt.QUOTE_NOT_FOUND.value] = 1
    if (share := _share_of_bad_products(value)) is not None:
        facts["product.fails" if share else "product.holds"] = 1 + share


def _share_of_bad_products(table: ReadValue) -> float | None:
    """Quantity times price against the amount, in the three columns that fit the first rows best."""
    columns, rows = table.spec.columns, table.rows or []
    numeric = sorted(name for name in columns if columns[name].type in ("number", "currency"))
    roles = [names for names in permutations(numeric[:_MOST_NUMERIC_COLUMNS], 3) if names[0] < names[1]]
    tried = [(share, names) for names in roles if (share := _failing(rows[:_FIRST_ROWS], names)) is not None]
    return _failing(rows, min(tried)[1]) if tried else None


def _failing(rows: list[dict[str, ReadValue]], names: tuple[str, ...]) -> float | None:
    fails = [
        abs(float(a) * float(b) - float(amount)) > _PRODUCT_SLACK
        for a, b, amount in ([row[name].reading.value for name in names] for row in rows)
        if isinstance(a, Decimal) and isinstance(b, Decimal) and isinstance(amount, Decimal)
    ]
    return sum(fails) / len(fails) if fails else None
