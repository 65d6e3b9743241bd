"""The figures of a run: for each extractor, stratum and field."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from calibration.bounds import labels_needed
from gate.evaluation.comparison import Difference, compare, first_answers
from gate.evaluation.estimates import Estimate, Share, mean, share
from gate.evaluation.run import GradedDocument
from gate.model.policy import DocumentType, Policy
from gate.model.stratum import Stratum
from gate.values.compare import Verdict
from gate.values.record import Record

Standing = Literal["over budget", "too few labels", "too close to call", "within budget", "not gated"]
_DEFAULT_CONFIDENCE = 0.95
_GIVEN = (Verdict.CORRECT, Verdict.WRONG, Verdict.HALLUCINATED)


class Tally(Record):
    verdicts: dict[Verdict, int]
    """Plain counts. Every share and mean is weighted."""
    accuracy: Estimate


class CellMetrics(Tally):
    """One field in one stratum."""

    stratum: Stratum
    field: str
    labels: int
    non_blank_accuracy: Estimate | None
    """Among the values that the extractor gave, so that easy blanks cannot hide wrong ones."""
    budget: float | None
    standing: Standing
    too_few_labels: bool
    """Even with no error at all, so few could not show that the budget is kept."""
    parts: dict[str, Tally]
    """A table's cells by column, or a list's items."""

    @property
    def lowest_accuracy(self) -> float:
        return min(self.accuracy.value, (self.non_blank_accuracy or self.accuracy).value)


class GroupMetrics(Tally):
    documents: int
    skipped: int
    document_accuracy: Estimate
    mean_score: Estimate
    total_cost_usd: float | None
    """Of the graded answers that state a cost."""
    mean_cost_usd: Estimate | None
    mean_latency_s: Estimate | None


class StratumMetrics(GroupMetrics):
    stratum: Stratum


class ExtractorMetrics(GroupMetrics):
    """Over each document's first attempt. Only the total cost includes retries."""

    extractor: str
    fields: dict[str, dict[str, Tally]]
    """By type and field."""


class Metrics(Record):
    confidence_level: float
    weighted: bool
    cells: tuple[CellMetrics, ...]
    """The weakest against its budget comes first."""
    strata: tuple[StratumMetrics, ...]
    extractors: tuple[ExtractorMetrics, ...]
    differences: tuple[Difference, ...]

    def below(self, accuracy: float) -> list[CellMetrics]:
        """The gated cells that fall short, over all their labels or over their non-blank values."""
        return [cell for cell in self.cells if cell.budget and cell.lowest_accuracy < accuracy - 1e-12]


def measure(policy: Policy, documents: Sequence[GradedDocument]) -> Metrics:
    confidence = policy.confidence_level or _DEFAULT_CONFIDENCE
    by_stratum, by_extractor = defaultdict(list), defaultdict(list)
    for document in documents:
        by_stratum[document.stratum.key].append(document)
        by_extractor[document.stratum.extractor].append(document)
    cells, strata = [], []
    for _, group in sorted(by_stratum.items()):
        stratum = group[0].stratum
        document_type = policy.document_types[stratum.type]
        strata.append(StratumMetrics(stratum=stratum, **dict(_group(group, group, confidence))))
        for name, graded in _by_field(document_type, group).items():
            cells.append(_cell(document_type, name, graded, confidence))
    return Metrics(
        confidence_level=confidence,
        weighted=len({document.weight for document in documents}) > 1,
        cells=tuple(sorted(cells, key=_weakness, reverse=True)),
        strata=tuple(strata),
        extractors=tuple(_extractor(policy, by_extractor[name], confidence) for name in sorted(by_extractor)),
        differences=tuple(compare(policy, by_extractor, confidence)),
    )


def _weakness(cell: CellMetrics) -> tuple[bool, bool, float]:
    error = 1 - cell.lowest_accuracy
    return cell.budget is not None, cell.standing == "over budget", error / (cell.budget or 1)


def _by_field(of_type: DocumentType, documents: list[GradedDocument]) -> dict[str, list[GradedDocument]]:
    graded: dict[str, list[GradedDocument]] = {name: [] for name in of_type.fields}
    for document in documents:
        for name in document.verdicts:
            graded[name].append(document)
    return {name: group for name, group in graded.items() if group}


def _counts(verdicts: Iterable[Verdict]) -> dict[Verdict, int]:
    counted = Counter(verdicts)
    return {verdict: counted[verdict] for verdict in Verdict}


def _accuracy(name: str, documents: list[GradedDocument]) -> Share:
    return share([each.weight for each in documents], [each.verdicts[name].is_right for each in documents])


def _tally(name: str, documents: list[GradedDocument], confidence: float) -> Tally:
    verdicts = _counts([document.verdicts[name] for document in documents])
    return Tally(verdicts=verdicts, accuracy=_accuracy(name, documents).estimate(confidence))


def _cell(
    of_type: DocumentType, name: str, documents: list[GradedDocument], confidence: float
) -> CellMetrics:
    given = [document for document in documents if document.verdicts[name] in _GIVEN]
    shares = [_accuracy(name, group) for group in (documents, given) if group]
    budget = of_type.budget(name) if of_type.fields[name].gated else None
    needed = labels_needed(budget, of_type.confidence_level) if budget else 0
    # The non-blank values must bear the budget out on their own, so they too may be too few.
    too_few = any(round(each.size) < needed for each in shares)
    return CellMetrics(
        **dict(_tally(name, documents, confidence)),
        stratum=documents[0].stratum,
        field=name,
        labels=len(documents),
        non_blank_accuracy=shares[-1].estimate(confidence) if given else None,
        budget=budget,
        standing=_standing([each.bounds(of_type.confidence_level) for each in shares], budget, too_few),
        too_few_labels=round(shares[0].size) < needed,
        parts=_parts(name, documents, confidence),
    )


def _standing(bounds: list[tuple[float, float]], budget: float | None, too_few: bool) -> Standing:
    if budget is None:
        return "not gated"
    if any(high < 1 - budget for _, high in bounds):
        return "over budget"
    if all(low >= 1 - budget for low, _ in bounds):
        return "within budget"
    return "too few labels" if too_few else "too close to call"


def _parts(name: str, documents: list[GradedDocument], confidence: float) -> dict[str, Tally]:
    by_column = defaultdict(list)
    for document in documents:
        for column, counts in document.parts.get(name, {}).items():
            by_column[column].append((document.weight, counts))
    return {
        column: Tally(
            verdicts={verdict: sum([counts.get(verdict, 0) for _, counts in group]) for verdict in Verdict},
            accuracy=share(
                [weight for weight, _ in group],
                [sum([n for verdict, n in counts.items() if verdict.is_right]) for _, counts in group],
                [sum(counts.values()) for _, counts in group],
            ).estimate(confidence),
        )
        for column, group in sorted(by_column.items())
    }


def _group(
    documents: list[GradedDocument], paid_for: list[GradedDocument], confidence: float
) -> GroupMetrics:
    weights = [document.weight for document in documents]
    right = [document.right for document in documents]
    graded = [len(document.verdicts) for document in documents]
    per_value = [weight / count for weight, count in zip(weights, graded, strict=True)]
    costs = [document.cost_usd for document in paid_for if document.cost_usd is not None]
    return GroupMetrics(
        verdicts=_counts([verdict for document in documents for verdict in document.verdicts.values()]),
        accuracy=share(weights, right, graded).estimate(confidence),
        documents=len(documents),
        skipped=sum([document.skipped for document in documents]),
        document_accuracy=share(weights, [each.all_right for each in documents]).estimate(confidence),
        mean_score=share(per_value, right, graded).estimate(confidence),
        total_cost_usd=math.fsum(costs) if costs else None,
        mean_cost_usd=_mean(weights, [document.cost_usd for document in documents], confidence),
        mean_latency_s=_mean(weights, [document.latency_s for document in documents], confidence),
    )


def _mean(weights: list[float], values: list[float | None], confidence: float) -> Estimate | None:
    stated = [(weight, value) for weight, value in zip(weights, values, strict=True) if value is not None]
    if not stated:
        return None
    estimate = mean([weight for weight, _ in stated], [value for _, value in stated], confidence)
    return estimate.model_copy(update={"low": estimate.low and max(0.0, estimate.low)})


def _extractor(policy: Policy, answers: list[GradedDocument], confidence: float) -> ExtractorMetrics:
    documents = list(first_answers(answers).values())
    by_type = defaultdict(list)
    for document in documents:
        by_type[document.stratum.type].append(document)
    fields = {
        type_name: {
            name: _tally(name, graded, confidence)
            for name, graded in _by_field(policy.document_types[type_name], group).items()
        }
        for type_name, group in sorted(by_type.items())
    }
    overall = _group(documents, answers, confidence)
    return ExtractorMetrics(extractor=answers[0].stratum.extractor, fields=fields, **dict(overall))
