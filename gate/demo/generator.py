"""A simulated extractor's answers on synthetic documents, with their labels."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from gate.demo.documents import WRITERS, Printed, SyntheticDocument
from gate.starters import starter_policy

EXTRACTOR = "simulated"
_ERROR_RATE = 0.018
_UNSURE_THOUGH_RIGHT = 0.03
# On these it takes the rival value this often, and is as sure of it as when it is right.
_BLIND_SPOTS = {"liability_cap": 0.3}


class Example(NamedTuple):
    extraction: dict[str, Any]
    label: dict[str, Any]


def examples(document_type: str, count: int, *, seed: int = 0, size: int | None = None) -> Iterator[Example]:
    """Generate records for a starter policy's type. `size` sets the rows, or a contract's pages."""
    names = tomllib.loads(starter_policy([document_type]))["types"][document_type]["fields"]
    random = Random(f"{document_type}/{seed}")
    for number in range(1, count + 1):
        document_id = f"{document_type}-{seed}-{number:04d}"
        document = WRITERS[document_type](random, size)
        pages = ["\n".join(lines) for lines in document.pages]
        pages[0] = f"SYNTHETIC DOCUMENT\n{pages[0]}"
        extraction = {
            "id": document_id,
            "type": document_type,
            "extractor": EXTRACTOR,
            "fields": {name: _claim(name, document, random) for name in names},
            "source": {"name": f"{document_id}.pdf", "pages": pages},
        }
        truth = {name: document.truth.get(name, Printed(None)).value for name in names}
        yield Example(extraction, {"id": document_id, "fields": truth})


def _claim(name: str, document: SyntheticDocument, random: Random) -> dict[str, Any]:
    answer = document.truth.get(name, Printed(None))
    unsure = random.random() < _UNSURE_THOUGH_RIGHT
    if name in _BLIND_SPOTS:
        answer = document.rivals[name] if random.random() < _BLIND_SPOTS[name] else answer
    elif answer.value is not None and random.random() < _ERROR_RATE:
        answer, unsure = _mistake(answer, document.rivals.get(name), random), random.random() < 0.7
    confidence = random.uniform(0.5, 0.9) if unsure else random.uniform(0.9, 0.999)
    claim = {"value": answer.value, "confidence": round(confidence, 3)}
    return claim | {"quote": answer.quote, "page": answer.page} if answer.quote else claim


def _mistake(right: Printed, rival: Printed | None, random: Random) -> Printed:
    if rival and random.random() < 0.5:
        return rival
    if isinstance(right.value, list):
        first, *others = right.value
        return replace(right, value=others if isinstance(first, dict) else [_misread(first), *others])
    return replace(right, value=_misread(str(right.value)))


def _misread(text: str) -> str:
    """Get the last digit wrong, or swap two letters."""
    if text[-1].isdigit():
        return text[:-1] + ("2" if text[-1] == "1" else "1")
    return text[1] + text[0] + text[2:]
