"""Grade what the gate did with the demo's new documents, whose true values it never saw."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gate.demo.folder import DemoFolder
from gate.evaluation.grading import grade_value
from gate.formats.reading import read_labels
from gate.model.decision import Decision
from gate.model.policy import Policy


@dataclass(slots=True)
class Tally:
    values: int = 0
    wrong: int = 0
    cleared: int = 0
    wrong_and_cleared: int = 0

    @property
    def accuracy(self) -> float:
        return 1 - self.wrong / self.values

    def add(self, *, wrong: bool, cleared: bool) -> None:
        self.values += 1
        self.wrong += wrong
        self.cleared += cleared
        self.wrong_and_cleared += wrong and cleared


@dataclass(slots=True)
class Outcome:
    decisions: list[Decision]
    overall: Tally = field(default_factory=Tally)
    fields: dict[tuple[str, str], Tally] = field(default_factory=dict)
    """By document type and field."""

    @property
    def weakest(self) -> tuple[str, str]:
        return min(self.fields, key=lambda key: self.fields[key].accuracy)

    def worth_explaining(self) -> Iterable[Decision]:
        """A sum that failed, and a document that only the weakest field held."""
        failed_sums = (d for d in self.decisions if d.totals and d.totals.cause)
        held = (d for d in self.decisions if d.fields_to_check == [self.weakest[1]])
        return filter(None, (next(failed_sums, None), next(held, None)))


def grade_outcome(folder: DemoFolder) -> Outcome:
    types = Policy.load(folder.policy).document_types
    truth = {label.id: label.fields for label in read_labels(folder.new_labels)}
    outcome = Outcome(
        [Decision.model_validate_json(line) for line in folder.decisions.read_bytes().splitlines()]
    )
    for decision in outcome.decisions:
        for name, spec in types[decision.stratum.type].fields.items():
            decided = decision.fields[name]
            wrong = not grade_value(spec, truth[decision.id][name], decided.raw).is_right
            for tally in (outcome.overall, outcome.fields.setdefault((decision.stratum.type, name), Tally())):
                tally.add(wrong=wrong, cleared=decided.cleared)
    return outcome
