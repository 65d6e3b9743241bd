"""The figures of a run as tables of text, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, get_args

from gate.evaluation.comparison import Difference
from gate.evaluation.estimates import Estimate
from gate.evaluation.metrics import CellMetrics, GroupMetrics, Metrics, Standing, Tally
from gate.evaluation.run import Run
from gate.reports.figures import NO_FIGURE, percent
from gate.values.compare import Verdict

_VERDICT_HEADERS = ("Correct", "Correct empty", "Wrong", "Missing", "Hallucinated")
_VERDICTS = (Verdict.CORRECT, Verdict.CORRECT_EMPTY, Verdict.WRONG, Verdict.MISSING, Verdict.HALLUCINATED)
_MEASURES = {
    "document_accuracy": "document accuracy",
    "mean_score": "mean score",
    "cost_usd": "cost a document",
    "latency_s": "latency",
}


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: list[Sequence[str]]
    text_columns: int = 1
    remark: str = ""


def as_data(run: Run) -> dict[str, Any]:
    notices = [notice.model_dump() | {"message": str(notice)} for notice in run.notices]
    return {
        "run": run.id,
        "policy": run.policy.name,
        "notices": notices,
        **run.metrics.model_dump(mode="json"),
    }


def headline(metrics: Metrics) -> str:
    gated = [cell for cell in metrics.cells if cell.budget]
    if not gated:
        return "No gated field is labelled."
    standings = Counter(cell.standing for cell in gated)
    counts = [
        f"{standings[each]} {each.replace('too few', 'with too few')}"
        for each in get_args(Standing)
        if standings[each]
    ]
    weakest = gated[0]
    text = f"Gated cells: {', '.join(counts)}."
    if weakest.lowest_accuracy == 1:
        return text
    return f"{text} The weakest is {shortfall(weakest)}, against a budget of {budget(weakest)} wrong."


def shortfall(cell: CellMetrics) -> str:
    among = " among non-blank values" if cell.lowest_accuracy < cell.accuracy.value else ""
    return f"{cell.field} in {cell.stratum}: {percent(cell.lowest_accuracy)} right{among}"


def standing(cell: CellMetrics) -> str:
    if cell.standing == "too few labels" and not cell.too_few_labels:
        return "too few non-blank labels"
    return cell.standing + (", few labels" if cell.standing == "over budget" and cell.too_few_labels else "")


def budget(cell: CellMetrics) -> str:
    return f"{100 * cell.budget:g}%" if cell.budget else NO_FIGURE


def basis(metrics: Metrics) -> str:
    weighted = " Shares and means are weighted to the traffic; counts are not." if metrics.weighted else ""
    return f"In brackets: {100 * metrics.confidence_level:g}% confidence intervals.{weighted}"


def tables(metrics: Metrics) -> list[Table]:
    """The cells come first: an aggregate alone hides the weak one."""
    every = [
        *(table(metrics) for table in (_cells, _verdicts, _parts, _strata, _extractors)),
        *_differences(metrics),
    ]
    return [table for table in every if table.rows]


def interval(estimate: Estimate | None, show: Callable[[float], str] = percent) -> str:
    if estimate is None:
        return NO_FIGURE
    if estimate.low is None or estimate.high is None:
        return show(estimate.value)
    low, high = (show(end).removesuffix("%").removesuffix(" s") for end in (estimate.low, estimate.high))
    return f"{show(estimate.value)} ({low} to {high})"


def _counts(tally: Tally) -> list[str]:
    return [f"{tally.verdicts[verdict]:,}" for verdict in _VERDICTS]


def _cells(metrics: Metrics) -> Table:
    rows: list[Sequence[str]] = [
        [
            str(cell.stratum),
            cell.field,
            standing(cell),
            budget(cell),
            interval(cell.accuracy),
            percent(cell.non_blank_accuracy.value if cell.non_blank_accuracy else None),
        ]
        for cell in metrics.cells
    ]
    headers = ("Stratum", "Field", "Standing", "Budget", "Accuracy", "Non-blank")
    remark = "A cell that is over budget can still be automated in part: `gate calibrate` tells how much."
    is_over = any(cell.standing == "over budget" for cell in metrics.cells)
    return Table("Cells, weakest first", headers, rows, 3, remark if is_over else "")


def _verdicts(metrics: Metrics) -> Table:
    rows: list[Sequence[str]] = [[str(cell.stratum), cell.field, *_counts(cell)] for cell in metrics.cells]
    return Table("Verdicts by cell", ("Stratum", "Field", *_VERDICT_HEADERS), rows, 2)


def _parts(metrics: Metrics) -> Table:
    rows: list[Sequence[str]] = [
        [str(cell.stratum), f"{cell.field}[{column}]", interval(tally.accuracy), *_counts(tally)]
        for cell in metrics.cells
        for column, tally in cell.parts.items()
    ]
    return Table("Table cells and list items", ("Stratum", "Column", "Accuracy", *_VERDICT_HEADERS), rows, 2)


def _dollars(amount: float) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.{2 if abs(amount) >= 1 else 4}f}"


def _seconds(seconds: float) -> str:
    return f"{seconds:,.{2 if abs(seconds) >= 0.1 else 4}f} s"


def _points(difference: float) -> str:
    return f"{100 * difference:+.1f}"


_GROUP_FIGURES: dict[str, Callable[[GroupMetrics], str]] = {
    "Documents": lambda group: f"{group.documents:,}",
    "Skipped": lambda group: f"{group.skipped:,}" if group.skipped else NO_FIGURE,
    "Document accuracy": lambda group: interval(group.document_accuracy),
    "Mean score": lambda group: interval(group.mean_score),
    "Total cost": lambda group: NO_FIGURE if group.total_cost_usd is None else _dollars(group.total_cost_usd),
    "Cost a document": lambda group: interval(group.mean_cost_usd, _dollars),
    "Mean latency": lambda group: interval(group.mean_latency_s, _seconds),
}


def _figures(groups: Sequence[GroupMetrics]) -> list[list[str]]:
    """Each figure that some group has: its name, then its value in each."""
    figures = [[name, *map(show, groups)] for name, show in _GROUP_FIGURES.items()]
    return [row for row in figures if set(row[1:]) != {NO_FIGURE}]


def _strata(metrics: Metrics) -> Table:
    columns = [["Stratum", *(str(each.stratum) for each in metrics.strata)], *_figures(metrics.strata)]
    headers, *rows = zip(*columns, strict=True)
    return Table("Strata", headers, [*rows] if len(metrics.strata) > len(metrics.extractors) else [])


def _extractors(metrics: Metrics) -> Table:
    extractors = metrics.extractors
    fields = dict.fromkeys(
        (name, field) for each in extractors for name in each.fields for field in each.fields[name]
    )
    rows: list[Sequence[str]] = []
    for name, field in fields:
        tallies = [each.fields.get(name, {}).get(field) for each in extractors]
        rows.append([f"{name}.{field}", *(interval(tally.accuracy if tally else None) for tally in tallies)])
    rows.append(["All values", *(interval(each.accuracy) for each in extractors)])
    rows += _figures(extractors)
    rows += zip(_VERDICT_HEADERS, *map(_counts, extractors), strict=True)
    return Table("Overall, by extractor", ["", *(each.extractor for each in extractors)], rows)


def _differences(metrics: Metrics) -> Iterator[Table]:
    headers = ("Measure", "Better", "Difference", "Documents", "p")
    remark = "Accuracies differ in percentage points. Each p is adjusted for all the tests of the run."
    for (first, second), group in groupby(metrics.differences, key=lambda each: (each.first, each.second)):
        differences = list(group)
        rows: list[Sequence[str]] = [list(_difference(each)) for each in differences]
        is_last = differences[-1] is metrics.differences[-1]
        yield Table(f"Paired tests: {first} minus {second}", headers, rows, 2, remark if is_last else "")


def _difference(each: Difference) -> Iterator[str]:
    show = {"cost_usd": _dollars, "latency_s": _seconds}.get(each.measure, _points)
    first_is_better = (each.difference.value > 0) == (show is _points)
    yield _MEASURES.get(each.measure, f"{each.type}.{each.field}")
    yield (each.first if first_is_better else each.second) if each.significant else "cannot tell"
    yield from (interval(each.difference, show), f"{each.documents:,}")
    yield "< 0.001" if each.adjusted_p_value < 0.001 else f"{each.adjusted_p_value:.3f}"
