"""Simulated traffic in which each value's true chance of being wrong is known."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from scipy.stats.qmc import Sobol

from gate import Calibration, Extraction, Gate, Label, Policy, calibrate

BUDGET = 0.05


@dataclass
class Claimed:
    """What the extractor says about one field, and the true chance that it is wrong."""

    risk: float
    confidence: float | None = None
    value: str | None = "unique"


@dataclass
class World:
    """`claims` maps ranks, uniform from 0 to 1 and one a field, to what each extractor says."""

    claims: dict[str, Callable[[float], Claimed]]
    labels: dict[str, int]
    fields: int = 1
    most_copies: int = 1
    settings: dict[str, float] = field(default_factory=dict)

    @property
    def policy(self) -> Policy:
        fields = {f"f{number}": {"type": "text"} for number in range(self.fields)}
        types = {"form": {"fields": fields}}
        return Policy.model_validate({"max_field_error": BUDGET, "types": types, **self.settings})

    def draw(
        self, random: Random, counts: dict[str, int] | None = None
    ) -> Iterator[tuple[Extraction, Label]]:
        for extractor, count in (counts or self.labels).items():
            for _ in range(count):
                claims = [self.claims[extractor](random.random()) for _ in range(self.fields)]
                extraction = self._extraction(extractor, claims, random)
                truth = {
                    name: f"other{random.getrandbits(40)}" if random.random() < claim.risk else given.value
                    for claim, (name, given) in zip(claims, extraction.fields.items(), strict=True)
                }
                for copy in range(random.randint(1, self.most_copies)):
                    name = f"{extraction.id}-{copy}"
                    yield extraction.model_copy(update={"id": name}), Label(id=name, fields=truth)

    def calibrate(self, drawn: list[tuple[Extraction, Label]], **options: object) -> Calibration:
        return calibrate(self.policy, *zip(*drawn, strict=True), **options)

    def truth(self, calibration: Calibration) -> dict[object, tuple[float, float]]:
        """For each promise that clears anything, the true share cleared and the true error among it."""
        router, random = Gate(self.policy, calibration), Random(0)
        if self.fields == 1:
            points = [[(step + 0.5) / 400] for step in range(400)]
        else:
            points = Sobol(self.fields, seed=0).random(512).tolist()
        risks = defaultdict(list)
        for extractor, claim_at in self.claims.items():
            for ranks in points:
                claims = [claim_at(rank) for rank in ranks]
                decision = router.decide(self._extraction(extractor, claims, random))
                for claim, (name, decided) in zip(claims, decision.fields.items(), strict=True):
                    if decided.cleared:
                        risks[extractor, name, decided.blank].append(claim.risk)
                if "max_document_error" in self.settings and decision.route == "auto_accept":
                    risks[extractor, "document"].append(1 - math.prod(1 - claim.risk for claim in claims))
        return {promise: (len(each) / len(points), sum(each) / len(each)) for promise, each in risks.items()}

    def _extraction(self, extractor: str, claims: list[Claimed], random: Random) -> Extraction:
        fields = {
            f"f{number}": {
                "value": str(random.randrange(10**11, 10**12)) if claim.value == "unique" else claim.value,
                "confidence": claim.confidence,
            }
            for number, claim in enumerate(claims)
        }
        source = {"pages": [f"Reference {fields['f0']['value']}"]} if self.most_copies > 1 else None
        name = f"{random.getrandbits(60):x}"
        return Extraction(id=name, type="form", extractor=extractor, fields=fields, source=source)


def uninformative(risk: float) -> Callable[[float], Claimed]:
    return lambda rank: Claimed(risk, confidence=1 - rank / 2)


def sharp(rank: float) -> Claimed:
    return Claimed(0.003 + 0.9 * rank**8, confidence=1 - rank)


def gentle(rank: float) -> Claimed:
    return Claimed(0.005 + 0.15 * rank**2, confidence=1 - rank)


def tied(rank: float) -> Claimed:
    """The best tie is within budget. With the next it is just over, yet a part of the next would fit."""
    if rank < 0.5:
        return Claimed(0.005, confidence=0.99)
    return Claimed(0.11, confidence=0.9) if rank < 0.9 else Claimed(0.5, confidence=0.5)


def mostly_blank(rank: float) -> Claimed:
    """Pooled, the field is well within budget. Its values alone are not."""
    return Claimed(0.005, confidence=0.95, value=None) if rank < 0.8 else Claimed(0.06, confidence=0.95)


def vendors(rank: float) -> Claimed:
    """A few vendors make most of the traffic, and only memory can tell the badly read ones."""
    vendor = int(60 * rank**2)
    return Claimed((0.005, 0.02, 0.06, 0.005, 0.3)[vendor % 5], value=f"vendor {vendor}")


WORLDS = {
    "uninformative score, just above budget": World({"x": uninformative(0.0505)}, {"x": 500}),
    "sharp score": World({"x": sharp}, {"x": 500}),
    "heavy ties": World({"x": tied}, {"x": 500}),
    "mostly blank field": World({"x": mostly_blank}, {"x": 600}),
    "recurring vendors": World({"x": vendors}, {"x": 500}),
    "duplicated documents": World({"x": uninformative(0.0505)}, {"x": 200}, most_copies=6),
    "tiny stratum beside a huge one": World(
        {"huge": uninformative(0.005), "tiny": uninformative(0.0505)}, {"huge": 1200, "tiny": 60}
    ),
    "document budget": World(
        {"x": lambda rank: Claimed(0.004 + 0.3 * rank**6, confidence=1 - rank)},
        {"x": 400},
        fields=2,
        settings={"max_document_error": BUDGET},
    ),
}
