"""Calibrated gates, and records for them that they were not calibrated on."""

import re
import tomllib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from itertools import count, cycle, islice
from random import Random
from typing import Any

import orjson

from benchmarks import datasets
from gate import Gate, Label, Policy, calibrate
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
    """Synthetic invoices whose rows are described by distinct lines of real receipts."""
    workload = _synthetic("invoice", rows, documents)
    real = next(iter(datasets.load("sroie").extractions.values()))
    lines = dict.fromkeys(line for each in real for line in each.source.pages[0].splitlines())
    descriptions = cycle(line for line in lines if re.fullmatch(r"(?=.*[A-Z]{3})[A-Z0-9 ]{12,50}", line))
    for record, label in zip(workload.records, workload.labels, strict=True):
        page, table = record["source"]["pages"][0], label.fields["line_items"]
        head, _, foot = page.partition("\n".join(map(_printed_row, table)))
        for row in table:
            row["description"] = next(descriptions)
        record["source"]["pages"] = [head + "\n".join(map(_printed_row, table)) + foot]
        record["fields"]["line_items"]["value"] = [dict(row) for row in table]
    return workload


def _printed_row(row: Record) -> str:
    return f"{row['description']} ${row['amount']}"


def with_misread_rows(workload: Workload) -> Workload:
    """The same invoices with their rows in another order, and a wrong amount in one row of twenty."""
    records, random = deepcopy(workload.records), Random(0)
    for record in records:
        rows = record["fields"]["line_items"]["value"]
        random.shuffle(rows)
        for row in rows[::20]:
            row["amount"] = f"1{row['amount']}"
    return Workload(workload.router, records, workload.labels)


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


@cache
def forms(fields: int, strata: int) -> Workload:
    """Many fields or many extractors, with 60 documents in each stratum and as many more to calibrate on."""
    names = [f"field_{number}" for number in range(fields)]
    policy = Policy.model_validate({"types": {"form": {"fields": dict.fromkeys(names, "currency")}}})
    records, labels, random, count = [], [], Random(0), 60 * strata
    for number in range(2 * count):
        values = {name: f"{random.uniform(1, 1000):.2f}" for name in names}
        page = "\n".join(f"Amount {name}: {value}" for name, value in values.items())
        heading = {"id": str(number), "type": "form", "extractor": f"extractor {number % strata}"}
        records.append(heading | {"fields": values, "source": {"pages": [page]}})
        labels.append(Label(id=str(number), fields=values))
    calibration = calibrate(policy, records[count:], labels[count:])
    return Workload(Gate(policy, calibration), records[:count], labels[:count])
