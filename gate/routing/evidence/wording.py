"""Say in words which evidence pulled a score down."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from calibration.memory import Memory
from calibration.scorer import Facts
from gate.routing.evidence.facts import Doubt, Evidence
from gate.routing.evidence.recall import place_leans

_MOST_TOPICS = 3
_LEAST_PULL = 0.1
_LONGEST_VALUE = 60

# For each topic, the first of these facts that holds words it.
_WORDS = {
    Doubt.NO_SOURCE.value: "came without source text",
    "found.share_not": "some of its values are not found in the text",
    Doubt.NOT_FOUND.value: "not found in the text",
    Doubt.NO_CONFIDENCE.value: "came without a confidence",
    Doubt.QUOTE_NOT_FOUND.value: "its quote is not in the text",
    Doubt.QUOTE_LACKS_VALUE.value: "its quote does not hold it",
    "quote.none": "came without a quote",
    Doubt.NO_ALTERNATIVE.value: "no second extractor read it",
    "before.wrong": "this value was wrong before",
    "before.right": "this value was right less often than most",
    "partner.went_otherwise": "documents that share its other values were labelled differently",
    "totals.mismatch": "the amounts do not add up",
    "totals.not_checkable": "the total cannot be checked",
    "gaps.any": "some cells are empty",
    "repeats.row": "a row is repeated",
    "repeats.word": "a word is repeated",
    "product.fails": "quantity times price is not the amount in some rows",
}
_TOPIC_WORDS = {
    "before": "no label had this value",
    "partner": "few labels have it beside the document's other values",
    "context": "the words around it are unlike those of right values",
    "next": "what follows it is unlike what follows right values",
    "position": "it stands in an unusual place",
    "form": "its form or length is unusual",
    "others": "the document's other fields are blank or doubtful",
    "wording": "the document's wording suggests that it has one",
}


def by_topic(facts: Facts, parts: Iterable[float]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for fact, part in zip(facts, parts, strict=True):
        sums[fact.partition(".")[0]] += part
    return sums


def strongest_doubts(
    evidence: Evidence, facts: Facts, parts: Iterable[float], typical: Mapping[str, float], memory: Memory
) -> list[str]:
    """Word the topics on which this value falls furthest short of the cell's right values."""
    sums = by_topic(facts, parts)
    pulls = sorted([(total - typical.get(topic, 0), topic) for topic, total in sums.items()])
    worded = (word_topic(topic, evidence, facts, memory) for pull, topic in pulls if pull < -_LEAST_PULL)
    return [words for words, _ in zip(filter(None, worded), range(_MOST_TOPICS), strict=False)]


def word_topic(topic: str, evidence: Evidence, facts: Facts, memory: Memory) -> str | None:
    for fact, words in _WORDS_BY_TOPIC.get(topic, ()):
        if fact in facts:
            return words
    if topic == "confidence":
        return f"the extractor's confidence is {evidence.confidence:.3g}"
    if topic == "context" and evidence.follows:
        return f"follows '{evidence.follows}'"
    if topic == "alternative" and evidence.alternatives:
        extractor, other = evidence.alternatives[0]
        read = "nothing" if other.blank else other.reading.text[:_LONGEST_VALUE] or "something else"
        return f"the second extractor read {read} ({extractor})"
    if topic == "rival":
        return _word_rival(evidence, facts, memory)
    if topic == "found" and evidence.value.sighting:
        times = len(evidence.value.sighting.occurrences)
        return "printed only once" if times == 1 else f"printed {times} times"
    return _TOPIC_WORDS.get(topic)


def _word_rival(evidence: Evidence, facts: Facts, memory: Memory) -> str | None:
    own, places = evidence.value.reading.value, evidence.places
    leans = zip(place_leans(places, memory), places.values, strict=True)
    best = max((rival for rival in leans if rival[1] != own), key=lambda rival: rival[0], default=None)
    if best is None:
        return None
    return (
        f"{best[1]} stands in a likelier place" if "rival.wins" in facts else f"the text also has {best[1]}"
    )


_WORDS_BY_TOPIC: dict[str, list[tuple[str, str]]] = defaultdict(list)
for _fact, _words in _WORDS.items():
    _WORDS_BY_TOPIC[_fact.partition(".")[0]].append((_fact, _words))
