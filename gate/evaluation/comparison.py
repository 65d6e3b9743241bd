"""Paired tests between extractors, on the documents that both were graded on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal, NamedTuple

from gate.evaluation.estimates import Estimate, holm, mean, share, sign_test, t_test
from gate.evaluation.run import GradedDocument
from gate.model.policy import Policy
from gate.values.record import Record

Measure = Literal["accuracy", "document_accuracy", "mean_score", "cost_usd", "latency_s"]


class Difference(Record):
    """The first extractor's figure minus the second's."""

    first: str
    second: str
    measure: Measure
    type: str | None
    field: str | None
    documents: int
    difference: Estimate
    p_value: float
    adjusted_p_value: float
    """Allows for all the tests of the run."""
    significant: bool


class _Subject(NamedTuple):
    measure: Measure
    type: str | None = None
    field: str | None = None


def first_answers(answers: Iterable[GradedDocument]) -> dict[str, GradedDocument]:
    first: dict[str, GradedDocument] = {}
    for answer in answers:
        if answer.id not in first or answer.attempt < first[answer.id].attempt:
            first[answer.id] = answer
    return first


def compare(
    policy: Policy, by_extractor: Mapping[str, list[GradedDocument]], confidence: float
) -> list[Difference]:
    answers = {name: first_answers(by_extractor[name]) for name in sorted(by_extractor)}
    subjects = [
        _Subject("document_accuracy"),
        _Subject("mean_score"),
        *(_Subject("accuracy", name, field) for name, each in policy.types.items() for field in each.fields),
        _Subject("cost_usd"),
        _Subject("latency_s"),
    ]
    differences = []
    for first, second in combinations(answers, 2):
        weights, gaps = defaultdict(list), defaultdict(list)
        for document_id, one in answers[first].items():
            if other := answers[second].get(document_id):
                for subject, gap in _gaps(one, other):
                    weights[subject].append(one.weight)
                    gaps[subject].append(gap)
        differences += [
            _difference(first, second, subject, weights[subject], gaps[subject], confidence)
            for subject in subjects
            if subject in gaps
        ]
    return [
        each.model_copy(update={"adjusted_p_value": adjusted, "significant": adjusted <= 1 - confidence})
        for each, adjusted in zip(differences, holm([each.p_value for each in differences]), strict=True)
    ]


def _gaps(one: GradedDocument, other: GradedDocument) -> Iterator[tuple[tuple[str | None, ...], float]]:
    yield ("document_accuracy", None, None), one.all_right - other.all_right
    yield ("mean_score", None, None), one.right / len(one.verdicts) - other.right / len(other.verdicts)
    if one.stratum.type == other.stratum.type:
        for name, verdict in one.verdicts.items():
            if name in other.verdicts:
                yield ("accuracy", one.stratum.type, name), verdict.is_right - other.verdicts[name].is_right
    if one.cost_usd is not None and other.cost_usd is not None:
        yield ("cost_usd", None, None), one.cost_usd - other.cost_usd
    if one.latency_s is not None and other.latency_s is not None:
        yield ("latency_s", None, None), one.latency_s - other.latency_s


def _difference(
    first: str, second: str, subject: _Subject, weights: list[float], gaps: list[float], confidence: float
) -> Difference:
    is_yes_or_no = subject.measure in ("accuracy", "document_accuracy")
    p_value = (sign_test if is_yes_or_no else t_test)(weights, gaps)
    return Difference(
        first=first,
        second=second,
        **subject._asdict(),
        documents=len(gaps),
        difference=(_gains_less_losses if is_yes_or_no else mean)(weights, gaps, confidence),
        p_value=p_value,
        adjusted_p_value=p_value,
        significant=False,
    )


def _gains_less_losses(weights: list[float], gaps: list[float], confidence: float) -> Estimate:
    """Combine the two shares' own intervals (MOVER, Zou and Donner 2008), which never shrink to a point."""
    gains, losses = (share(weights, [gap == side for gap in gaps]) for side in (1, -1))
    (gain_low, gain_high), (loss_low, loss_high) = (
        each.bounds((1 + confidence) / 2) for each in (gains, losses)
    )
    odds = [each.value / (1 - each.value) if each.value < 1 else 0.0 for each in (gains, losses)]
    opposed = (odds[0] * odds[1]) ** 0.5

    def margin(one: float, other: float) -> float:
        return float((one**2 + other**2 + 2 * opposed * one * other) ** 0.5)

    value = gains.value - losses.value
    return Estimate(
        value=value,
        low=max(-1.0, value - margin(gains.value - gain_low, loss_high - losses.value)),
        high=min(1.0, value + margin(gain_high - gains.value, losses.value - loss_low)),
    )
