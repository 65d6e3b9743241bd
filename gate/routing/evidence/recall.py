"""Facts from memory: how the labels of other documents went for the same value, words and places."""

from collections.abc import Sequence
from heapq import nsmallest

from calibration.memory import Memory
from gate.routing.evidence.cues import pair_cues, value_cues
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.places import CUES_A_PLACE, Places

_STRONGEST_LEAN = 4.0
_TELLING_WORDS = 5


def recalled(evidence: Evidence, memory: Memory) -> dict[str, float]:
    """Every fact about a value: those from its document, and those from memory."""
    facts = evidence.facts.copy()
    if evidence.value_cues:
        _add_value(facts, evidence, memory)
    if evidence.partners:
        _add_partners(facts, evidence, memory)
    if evidence.context_cues:
        leans = memory.leans(evidence.context_cues)
        facts["context.mean"] = sum(leans) / len(leans) / 2
        facts["context.unknown"] = 2 * leans.count(0) / len(leans)
        facts["context.worst"] = max(min(leans), -_STRONGEST_LEAN) / 2
    if evidence.places.values:
        _add_places(facts, evidence, memory)
    if evidence.document_cues:
        _add_wording(facts, memory.leans(evidence.document_cues))
    for _, other in evidence.alternatives:
        if leans := memory.leans(value_cues(other)):
            facts["alternative.right_before"] = min(*leans, _STRONGEST_LEAN) / 2
    return facts


def _add_value(facts: dict[str, float], evidence: Evidence, memory: Memory) -> None:
    lean = min(memory.leans(evidence.value_cues))
    if lean > 0:
        facts["before.right"] = 1
        facts["before.times_right"] = min(lean, _STRONGEST_LEAN) / 2
    elif lean < 0:
        facts["before.wrong"] = min(-lean, _STRONGEST_LEAN)
    if evidence.phrase_cues:
        leans = memory.leans(evidence.phrase_cues)
        worst = min(leans)
        facts["before.phrases"] = sum(leans) / len(leans) / 2
        facts["before.worst_phrase"] = max(min(worst, _STRONGEST_LEAN), -_STRONGEST_LEAN) / 2
        if lean <= 0:
            # A new value that is mostly known phrases is more often a misreading than a wholly new one is.
            known = sum([phrase > 0 for phrase in leans]) / len(leans)
            facts["before.near_miss"] = 2 * known * known
            facts[f"before.known_quarters {int(4 * known)}"] = 1


def _add_partners(facts: dict[str, float], evidence: Evidence, memory: Memory) -> None:
    together = memory.leans(pair_cues(evidence.partners, evidence.value))
    facts["partner.best"] = min(max(together), _STRONGEST_LEAN) / 2
    facts["partner.worst"] = max(min(together), -_STRONGEST_LEAN) / 2
    seen = memory.leans(evidence.partners)
    otherwise = max([partner - max(pair, 0) for partner, pair in zip(seen, together, strict=True)])
    if otherwise > 0:
        facts["partner.went_otherwise"] = min(otherwise, 3)


def place_leans(places: Places, memory: Memory) -> list[float]:
    leans = iter(memory.leans(places.cues))
    return [total / CUES_A_PLACE for total in map(sum, zip(*[leans] * CUES_A_PLACE, strict=True))]


def _add_places(facts: dict[str, float], evidence: Evidence, memory: Memory) -> None:
    own_value = evidence.value.reading.value
    own = rival = None
    for value, lean in zip(evidence.places.values, place_leans(evidence.places, memory), strict=True):
        if value == own_value:
            own = lean if own is None or lean > own else own
        elif rival is None or lean > rival:
            rival = lean
    if own is not None:
        facts["context.place"] = own / 1.5
    if rival is not None:
        facts["rival.place"] = max(rival + 2, 0) / (1 if own is None else 2)
        if own is not None and rival > own:
            facts["rival.wins"] = 1
            facts["rival.lead"] = rival - own


def _add_wording(facts: dict[str, float], leans: Sequence[float]) -> None:
    """For a blank: do the document's words go with documents that do have the value?"""
    usual = leans[0]
    known = [lean for lean in leans[1:] if lean]
    facts["wording.unknown"] = 3 * (1 - (len(known) + 1) / len(leans))
    if known:
        telling = nsmallest(_TELLING_WORDS, known)
        facts["wording.worst"] = (telling[0] - usual) / 2
        facts["wording.telling"] = sum(telling) / len(telling) - usual
        facts["wording.mean"] = 2 * (sum(known) / len(known) - usual)
