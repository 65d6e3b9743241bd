"""Grade extractions against labels. Pure: no file, clock or chance has a say."""

from itertools import groupby

from gate.checks.provenance import SourceIndex
from gate.checks.values import ReadValue, read_field
from gate.errors import InputError
from gate.evaluation.grading import GradedPart, grade_with_parts, read_label
from gate.evaluation.mistakes import mistakes_in
from gate.evaluation.notices import Notice
from gate.evaluation.pairing import Extractions, Labels, Pair, pair
from gate.evaluation.readability import Readability
from gate.evaluation.run import LIST_ITEM, GradedDocument, Mistake, Run
from gate.evaluation.skipped import find_skipped
from gate.model.policy import Policy
from gate.values.compare import Verdict


def evaluate(
    policy: Policy,
    extractions: Extractions,
    labels: Labels,
    *,
    provenance: bool = False,
    answered_only: bool = False,
) -> Run:
    """Grade every labelled field. The run has the verdicts in `documents`, and the figures in `metrics`.

    With `provenance`, both sides of each error are looked for in the source. A labelled document that an
    extractor skipped counts as missing, unless `answered_only` says that extractors share out the documents.
    """
    pairing = pair(policy, extractions, labels)
    answered = [each for each in pairing.pairs if not each.is_mistyped(policy)]
    skipped, notices = ([], []) if answered_only else find_skipped(policy, pairing, answered)
    grader = _Grader(policy, provenance)
    work = sorted(
        [*((each, False) for each in answered), *((each, True) for each in skipped)],
        key=lambda item: (item[0].label.id, item[0].extraction.type, item[0].extraction.extractor),
    )
    documents = []
    for _, group in groupby(work, key=lambda item: (item[0].label.id, item[0].extraction.type)):
        answers = list(group)
        if expected := grader.read(answers[0][0]):
            documents += [grader.grade(each, expected, was_skipped) for each, was_skipped in answers]
    selected = [label.id for label in pairing.labels.values() if label.sample == "selected"]
    notices = [
        *grader.readability.ambiguities("counted as wrong"),
        *grader.readability.contrary_labels(),
        *pairing.notices,
        *notices,
        *grader.readability.unreadable_labels(),
        *Notice.about(selected, "selected", "Labels that were not drawn at random, and can bias the figures"),
    ]
    if not documents or not pairing.pairs:
        counts = f"{len(pairing.labels):,} usable labels and {pairing.unlabelled:,} extractions with no label"
        raise InputError("\n".join([f"Nothing can be graded: there are {counts}.", *map(str, notices)]))
    return Run(policy=policy, notices=tuple(notices), documents=tuple(documents))


class _Grader:
    def __init__(self, policy: Policy, provenance: bool) -> None:
        self._policy = policy
        self._provenance = provenance
        self.readability = Readability()

    def read(self, pair: Pair) -> dict[str, ReadValue]:
        extraction, label = pair
        expected = {
            name: read_label(spec, label.fields[name])
            for name, spec in self._policy.document_types[extraction.type].fields.items()
            if name in label.fields
        }
        for name, value in expected.items():
            self.readability.see_label(extraction.type, name, label.id, value)
        return expected

    def grade(self, pair: Pair, expected: dict[str, ReadValue], skipped: bool) -> GradedDocument:
        extraction, label = pair
        source = extraction.source if self._provenance else None
        index = SourceIndex(source) if source and any(page.strip() for page in source.pages) else None
        verdicts, counts = {}, {}
        errors: list[Mistake] = []
        for name, truth in expected.items():
            claim, answer = extraction.fields.get(name), truth
            # Most answers are the label's very text, which has been read already.
            if claim is None or type(claim.value) is not str or claim.value != truth.raw:
                answer = read_field(truth.spec, claim, None)
                self.readability.see(extraction.type, name, answer)
            verdict, parts = grade_with_parts(truth, answer)
            verdicts[name] = verdict or Verdict.WRONG
            if parts:
                counts[name] = _counted(parts)
            elif not verdicts[name].is_right:
                parts = [GradedPart(None, None, None, truth, answer, verdict)]
            if parts:
                errors += mistakes_in(name, parts, index)
            for part in parts:
                if part.verdict is None:
                    self.readability.hangs_on(extraction.type, name, part.column, label.id, part.ambiguous)
        return GradedDocument(
            id=label.id,
            stratum=self._policy.stratum_of(extraction),
            attempt=extraction.attempt,
            weight=label.weight,
            skipped=skipped,
            verdicts=verdicts,
            parts=counts,
            errors=tuple(errors),
            searched=index is not None,
            cost_usd=extraction.cost_usd,
            latency_s=extraction.latency_s,
        )


def _counted(parts: list[GradedPart]) -> dict[str, dict[Verdict, int]]:
    counts: dict[str, dict[Verdict, int]] = {}
    for part in parts:
        column, verdict = counts.setdefault(part.column or LIST_ITEM, {}), part.verdict or Verdict.WRONG
        column[verdict] = column.get(verdict, 0) + 1
    return counts
