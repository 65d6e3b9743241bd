"""Facts from the source text: whether a value is there, what stands around it, and what rivals it."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import log, log1p

from gate.checks.provenance import Candidate, SourceIndex, Span
from gate.routing.evidence.cues import AFTER, BEFORE, IN_DOCUMENT, QUOTED, cues, letters, shape
from gate.routing.evidence.facts import RARE, Doubt, Evidence
from gate.routing.evidence.places import Places, at_the_ends, describe_places, label_before

_CONTEXT_BEFORE, _CONTEXT_AFTER = 80, 60
_LIKE_ENOUGH = 0.7
_NEARLY_EQUAL = 0.02
_MOST_OWN_PLACES = 8
_MOST_TIMES_COUNTED = 50
_QUOTE_FACTS = {
    "none": "quote.none",
    "holds_value": "quote.holds_value",
    "lacks_value": Doubt.QUOTE_LACKS_VALUE.value,
    "not_found": Doubt.QUOTE_NOT_FOUND.value,
}


class SourceFacts:
    """Adds facts for the fields of one document, and does shared work once."""

    def __init__(self, index: SourceIndex) -> None:
        self._index = index
        self._pages = index.pages
        self._places: dict[tuple[int, bool], Places] = {}
        self._words: list[int] | None = None

    def words(self) -> list[int]:
        """A cue for each distinct word of the document, after one that every document has."""
        if self._words is None:
            self._words = cues(IN_DOCUMENT, [b"", *dict.fromkeys(letters(" ".join(self._pages)).split())])
        return self._words

    def add_to(self, evidence: Evidence) -> None:
        value, facts = evidence.value, evidence.facts
        if value.blank:
            evidence.document_cues = self.words()
        elif sighting := value.sighting:
            facts[_QUOTE_FACTS[sighting.quote]] = 1
            if sighting.span:
                facts["found.yes"] = 1
                facts["found.times"] = log(min(len(sighting.occurrences), _MOST_TIMES_COUNTED))
                self._add_surroundings(evidence, sighting.span)
            else:
                self._add_not_found(evidence)
        if value.items is None and (candidates := self._index.candidates(value.spec)):
            self._add_rivals(evidence, candidates)

    def _add_not_found(self, evidence: Evidence) -> None:
        value = evidence.value
        evidence.facts[Doubt.NOT_FOUND.value] = 1
        if closest := self._index.closest(value.spec, value.reading):
            span, similarity = closest
            evidence.facts["found.distance"] = min(2, 8 * (1 - similarity))
            if similarity > _LIKE_ENOUGH:
                self._add_surroundings(evidence, span)
                return
        # A value in other words, such as "2 years" for "two (2) years", has only its quote for a context.
        if value.claim.quote:
            evidence.context_cues = cues(QUOTED, letters(value.claim.quote).split())

    def _add_surroundings(self, evidence: Evidence, span: Span) -> None:
        number, start, end = span
        page, facts = self._pages[number - 1], evidence.facts
        before, after = page[max(0, start - _CONTEXT_BEFORE) : start], page[end : end + _CONTEXT_AFTER]
        label, next_words = label_before(page, start), letters(after).split()
        evidence.follows = b" ".join(label).decode()
        evidence.context_cues = cues(BEFORE, letters(before).split()) + cues(AFTER, next_words)
        facts[f"context.follows {label[-1:]}"] = RARE
        facts[f"next.word {next_words[:1]}"] = RARE
        facts[f"context.mark {shape(before.rstrip(' ')[-1:])!r}"] = RARE
        facts[f"next.mark {shape(after.lstrip(' ')[:1])!r}"] = RARE
        line = min(6, page.count("\n", 0, start)) if number == 1 else "on a later page"
        facts[f"position.line {line}"] = RARE
        if page[start:end] == evidence.value.reading.text:
            facts["found.verbatim"] = 1

    def _add_rivals(self, evidence: Evidence, candidates: Sequence[Candidate]) -> None:
        value, facts = evidence.value, evidence.facts
        own, span = value.reading.value, value.sighting and value.sighting.span
        # Where the value is printed with marks, as 12.50 is, bare digits are codes and counts, not rivals.
        marked = bool(span and not self._pages[span[0] - 1][span[1] : span[2]].isdigit())
        places = self._places.get((id(candidates), marked))
        if places is None:
            rivals = (
                [c for c in candidates if not self._pages[c[0] - 1][c[1] : c[2]].isdigit()]
                if marked
                else candidates
            )
            places = self._places[id(candidates), marked] = describe_places(self._pages, at_the_ends(rivals))
        if span and isinstance(own, Decimal | date) and own not in places.values:
            places = self._with_own(places, own, value.sighting.occurrences if value.sighting else ())
        evidence.places = places

        others = set(places.values) - {own}
        facts["rival.count"] = log1p(len(others)) / 2
        if isinstance(own, Decimal):
            amounts = [other for other in others if isinstance(other, Decimal)]
            facts[f"rival.larger {min(3, sum([other > own for other in amounts]))}"] = RARE
            low, high = sorted((float(own) * (1 - _NEARLY_EQUAL), float(own) * (1 + _NEARLY_EQUAL)))
            if any(low <= other <= high for other in map(float, amounts)):
                facts["rival.nearly_equal"] = 1

    def _with_own(self, places: Places, value: Decimal | date, spans: Sequence[Span]) -> Places:
        own = describe_places(self._pages, [Candidate(*span, value) for span in spans[:_MOST_OWN_PLACES]])
        return Places([*places.values, *own.values], [*places.cues, *own.cues])
