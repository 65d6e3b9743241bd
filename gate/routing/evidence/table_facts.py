"""Facts about a table or a list, which is right only if every part of it is."""

from decimal import Decimal
from itertools import combinations
from math import log1p

from gate.checks.values import ReadValue
from gate.routing.evidence.facts import Doubt, Evidence

_PRODUCT_SLACK = 0.011
_MOST_FACTOR_COLUMNS = 4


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
    """Quantity times price against the amount, taken to be the last numeric column."""
    numeric = [name for name, column in table.spec.columns.items() if column.type in ("number", "currency")]
    shares = []
    for factors in combinations(numeric[:-1][-_MOST_FACTOR_COLUMNS:], 2):
        triples = ([row[name].reading.value for name in (*factors, numeric[-1])] for row in table.rows or ())
        fails = [
            abs(float(a) * float(b) - float(amount)) > _PRODUCT_SLACK
            for a, b, amount in triples
            if isinstance(a, Decimal) and isinstance(b, Decimal) and isinstance(amount, Decimal)
        ]
        if fails:
            shares.append(sum(fails) / len(fails))
    return min(shares, default=None)
