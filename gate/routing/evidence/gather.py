"""Gather the facts about each gated value of one document."""

from math import log1p
from zlib import crc32

from calibration.curves import logit
from gate.checks.inspection import Inspection
from gate.checks.values import read_field
from gate.routing.evidence.cues import PARTNER, phrase_cues, shape, value_cues
from gate.routing.evidence.facts import RARE, Doubt, Evidence
from gate.routing.evidence.source_facts import SourceFacts
from gate.routing.evidence.table_facts import add_part_facts
from gate.values.compare import same

# Each value looks at only so many other fields, or the work would grow with the square of their number.
_MOST_PEERS = 8
_MOST_PARTNERS = 3
_LONGEST_SHAPE = 24


def source_facts_of(inspection: Inspection) -> SourceFacts | None:
    return SourceFacts(inspection.source) if inspection.source else None


def gather(inspection: Inspection) -> dict[str, Evidence]:
    source = source_facts_of(inspection)
    gathered = {}
    for name, value in inspection.fields.items():
        if value.spec.gated:
            evidence = gathered[name] = Evidence(value, {"base.rate": 2}, value.claim.confidence)
            _add_form(evidence)
            _add_confidence(evidence)
            if source:
                source.add_to(evidence)
            else:
                evidence.facts[Doubt.NO_SOURCE.value] = 1
            _add_alternatives(evidence, name, inspection)
    _add_totals(gathered, inspection)
    # By name, since a calibration holds for its fields in any order.
    _add_other_fields(dict(sorted(gathered.items())))
    return gathered


def _add_form(evidence: Evidence) -> None:
    value = evidence.value
    if value.blank:
        return
    evidence.value_cues = value_cues(value)
    if value.rows is not None or value.items is not None:
        add_part_facts(evidence)
    elif value.spec.type == "text":
        evidence.phrase_cues = phrase_cues(value)
        evidence.facts["form.words"] = log1p(len(evidence.phrase_cues)) - 1.3
        words = value.reading.text.split()
        if len(set(words)) < len(words):
            evidence.facts["repeats.word"] = 1
        if len(words) == 1:
            evidence.facts[f"form.shape {shape(words[0][:_LONGEST_SHAPE])!r}"] = RARE
    else:
        evidence.facts[f"form.shape {shape(value.reading.text[:_LONGEST_SHAPE])!r}"] = RARE


def _log_odds(confidence: float) -> float:
    return max(-7.0, min(7.0, logit(confidence)))


def _add_confidence(evidence: Evidence) -> None:
    if evidence.confidence is None:
        evidence.facts[Doubt.NO_CONFIDENCE.value] = 1
    else:
        evidence.facts["confidence.log_odds"] = _log_odds(evidence.confidence)


def _add_alternatives(evidence: Evidence, name: str, inspection: Inspection) -> None:
    facts, value = evidence.facts, evidence.value
    readers = [other for other in inspection.extraction.alternatives if name in other.fields]
    if not readers:
        facts[Doubt.NO_ALTERNATIVE.value] = 1
    for reader in readers:
        other = read_field(value.spec, reader.fields[name], inspection.source)
        side = "agrees" if same(value.reading, other.reading) else "differs"
        facts[f"alternative.{side}"] = 2
        facts[f"alternative.{side} {reader.extractor}"] = RARE
        if other.claim.confidence is not None:
            facts[f"alternative.{side}_confidence"] = _log_odds(other.claim.confidence) / 2
        if side == "differs":
            evidence.alternatives.append((reader.extractor, other))
            facts[f"alternative.{'blank' if other.blank else 'found' if other.found else 'not_found'}"] = 1


def _add_totals(gathered: dict[str, Evidence], inspection: Inspection) -> None:
    totals, spec = inspection.totals, inspection.document_type.totals
    if totals and spec:
        facts = {
            f"totals.{totals.status}": 1,
            f"totals.lines_match_subtotal {totals.lines_match_subtotal}": 1,
            f"totals.subtotal_matches_total {totals.subtotal_matches_total}": 1,
        }
        for name in (spec.table, *spec.amounts):
            if name in gathered:
                gathered[name].facts.update(facts)


def _add_other_fields(gathered: dict[str, Evidence]) -> None:
    peers = [
        (name, f"others.{'blank' if peer.value.blank else 'not_found'} {name}")
        for name, peer in gathered.items()
        if peer.value.blank or Doubt.NOT_FOUND.value in peer.facts
    ][:_MOST_PEERS]
    least_sure = sorted([(c, name) for name, peer in gathered.items() if (c := peer.confidence) is not None])[
        :2
    ]
    partners = [
        (name, crc32(f"{name} {peer.value.reading.key}".encode(), PARTNER))
        for name, peer in gathered.items()
        if peer.phrase_cues
    ][:_MOST_PARTNERS]
    for name, evidence in gathered.items():
        for other, fact in peers:
            if other != name:
                evidence.facts[fact] = 1
        for confidence, other in least_sure:
            if other != name:
                evidence.facts["others.least_confidence"] = _log_odds(confidence) / 2
                break
        if evidence.value.spec.type in ("text", "enum", "boolean"):
            evidence.partners = [cue for other, cue in partners if other != name]
