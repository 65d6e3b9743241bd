"""Calibrated gates, and records for them that they were not calibrated on."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, cycle, islice
from typing import Any

import orjson

from benchmarks import datasets
from gate import Extraction, Gate, Label, Policy, calibrate
from gate.demo.generator import examples
from gate.starters import starter_policy

Record = dict[str, Any]
_PAGE_LENGTH = 3000


@dataclass
class Workload:
    router: Gate
    records: list[Record]
    labels: list[Label]

    def repeated(self, total: int, start: int = 0) -> Iterator[tuple[Record, Label]]:
        """Cycle through the records, each time under a new id and with a line of its own in the text."""
        pairs = cycle(zip(self.records, self.labels, strict=True))
        for number, (record, label) in islice(zip(count(start), pairs), total):
            *pages, last = record["source"]["pages"]
            name = f"doc-{number}"
            source = record["source"] | {"pages": [*pages, f"{last}\nCopy {number}"]}
            yield record | {"id": name, "source": source}, label.model_copy(update={"id": name})


@cache
def receipts(name: str = "sroie", extractor: str = "gbm-ranker") -> Workload:
    dataset = datasets.load(name)
    known, new = datasets.split(dataset.extractions[extractor], seed=0)
    labels = {label.id: label for label in dataset.labels}
    calibration = calibrate(dataset.policy, known, [labels[each.id] for each in known])
    records = [orjson.loads(each.to_json()) for each in new]
    return Workload(Gate(dataset.policy, calibration), records, [labels[each.id] for each in new])


@cache
def _starter_gate(document_type: str) -> Gate:
    policy = Policy.model_validate(tomllib.loads(starter_policy([document_type])))
    return Gate(policy, calibrate(policy, *zip(*examples(document_type, 400), strict=True)))


def _synthetic(document_type: str, size: int, documents: int) -> Workload:
    records, labels = zip(*examples(document_type, documents, seed=1, size=size), strict=True)
    return Workload(
        _starter_gate(document_type), list(records), [Label.model_validate(each) for each in labels]
    )


def invoices(rows: int, documents: int = 5) -> Workload:
    return _synthetic("invoice", rows, documents)


def contracts(pages: int, documents: int = 5) -> Workload:
    """A synthetic contract's first page and two schedules, around pages of real contract text."""
    workload = _synthetic("contract", 3, documents)
    real = next(iter(datasets.load("nda").extractions.values()))
    text = "\n".join(page for each in real for page in each.source.pages)
    filler = cycle(text[start : start + _PAGE_LENGTH] for start in range(0, len(text), _PAGE_LENGTH))
    for record in workload.records:
        first, *schedules = record["source"]["pages"]
        record["source"]["pages"] = [first, *islice(filler, pages - 3), *schedules]
        for claim in record["fields"].values():
            if claim.get("page", 1) > 1:
                claim["page"] += pages - 3
    return workload


def forms(fields: int, strata: int) -> Workload:
    """Many fields or many extractors, with 60 labelled documents in each stratum."""
    names = [f"field_{number}" for number in range(fields)]
    policy = Policy.model_validate({"types": {"form": {"fields": dict.fromkeys(names, "currency")}}})
    records, labels = [], []
    for number in range(60 * strata + 100):
        values = {
            name: f"{(number * 7919 + place * 104729) % 100000 / 100:.2f}" for place, name in enumerate(names)
        }
        page = "\n".join(f"Amount {name}: {value}" for name, value in values.items())
        heading = {"id": str(number), "type": "form", "extractor": f"extractor {number % strata}"}
        records.append(heading | {"fields": values, "source": {"pages": [page]}})
        labels.append(Label(id=str(number), fields=values))
    calibration = calibrate(policy, map(Extraction.model_validate, records[100:]), labels[100:])
    return Workload(Gate(policy, calibration), records[:100], labels[:100])
