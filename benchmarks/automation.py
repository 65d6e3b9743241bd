"""The share of work cleared at a certified error, beside MAPIE on the extractor's own confidence."""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import datasets
from benchmarks.peers import ask_peer
from benchmarks.tables import print_table
from gate import Extraction, Gate, Label, calibrate, grade_value
from gate.errors import AmbiguousValueError
from gate.evaluation.fitting.diagnostics import reliability
from gate.model.extraction import Alternative

BUDGETS = (0.02, 0.05)
load = cache(datasets.load)


@dataclass
class Value:
    """One labelled gated value of a routed document."""

    document: tuple[int, str]
    field: str
    blank: bool
    right: bool
    confidence: float | None
    score: float
    probability: float
    cleared: bool
    accepted: bool


def route(router: Gate, documents: list[Extraction], labels: dict[str, Label], seed: int) -> list[Value]:
    values = []
    for document in documents:
        decision, truth = router.decide(document), labels[document.id].fields
        for name, spec in router.policy.document_types[document.type].fields.items():
            if spec.gated and name in truth:
                field = decision.fields[name]
                try:
                    right = grade_value(spec, truth[name], field.raw).is_right
                except AmbiguousValueError:
                    right = False
                accepted = decision.route == "auto_accept"
                shown = (field.confidence, field.score, field.probability, field.cleared, accepted)
                values.append(Value((seed, document.id), name, field.blank, right, *shown))
    return values


def with_second_extractor(dataset: datasets.Dataset, extractor: str) -> list[Extraction]:
    """Attach the next extractor of the set, in order of name, as the alternative."""
    names = list(dataset.extractions)
    second = names[(names.index(extractor) + 1) % len(names)]
    readings = {
        each.id: Alternative(extractor=second, fields=each.fields) for each in dataset.extractions[second]
    }
    return [
        each.model_copy(update={"alternatives": [readings[each.id]] if each.id in readings else []})
        for each in dataset.extractions[extractor]
    ]


def run_ours(name: str, extractor: str, seeds: range, alternatives: bool) -> dict[float, list[Value]]:
    dataset = load(name)
    documents = with_second_extractor(dataset, extractor) if alternatives else dataset.extractions[extractor]
    labels = {label.id: label for label in dataset.labels}
    values = defaultdict(list)
    for seed in seeds:
        known, new = datasets.split(documents, seed)
        for budget in BUDGETS:
            policy = dataset.policy.model_copy(update={"max_field_error": budget})
            router = Gate(policy, calibrate(policy, known, [labels[each.id] for each in known]))
            values[budget] += route(router, new, labels, seed)
    return values


def run_peer(name: str, extractor: str, seeds: range) -> dict[float, list[Value]]:
    """MAPIE on the same cells and splits, with the best of its procedures for each row in hindsight."""
    dataset = load(name)
    labels = {label.id: label for label in dataset.labels}
    graded = route(Gate(dataset.policy), dataset.extractions[extractor], labels, seed=0)
    cells, routed = defaultdict(list), []
    for seed in seeds:
        known = {each.id for each in datasets.split(dataset.extractions[extractor], seed)[0]}
        for value in graded:
            if value.document[1] in known:
                cells[f"{seed} {value.field} {value.blank}"].append((value.confidence or 0.0, value.right))
            else:
                routed.append((seed, value))
    results = {}
    for budget in BUDGETS:
        procedures = ask_peer("mapie_thresholds", {"budget": budget, "cells": cells})
        outcomes = [_apply(thresholds, routed) for thresholds in procedures.values()]
        results[budget] = max(outcomes, key=lambda values: sum(value.cleared for value in values))
    return results


def _apply(thresholds: dict[str, float | None], routed: list[tuple[int, Value]]) -> list[Value]:
    values, held = [], set()
    for seed, value in routed:
        threshold, score = thresholds.get(f"{seed} {value.field} {value.blank}"), value.confidence or 0.0
        cleared, document = threshold is not None and score >= threshold, (seed, value.document[1])
        values.append(
            Value(document, value.field, value.blank, value.right, score, score, score, cleared, False)
        )
        if not cleared:
            held.add(document)
    for value in values:
        value.accepted = value.document not in held
    return values


def measure(results: dict[float, list[Value]]) -> dict[str, float]:
    figures = {}
    for budget, values in results.items():
        wrong = [not value.right for value in values if value.cleared]
        figures[f"cleared at {budget:.0%}"] = len(wrong) / len(values)
        figures[f"error at {budget:.0%}"] = np.mean(wrong) if wrong else np.nan
    values = results[BUDGETS[-1]]
    figures["documents at 5%"] = np.mean(list({value.document: value.accepted for value in values}.values()))

    by_field = defaultdict(list)
    for value in values:
        by_field[value.field].append((value.right, value.score))
    columns = [list(zip(*pairs, strict=True)) for pairs in by_field.values()]
    figures["AUROC"] = np.mean(
        [roc_auc_score(right, scores) for right, scores in columns if len(set(right)) > 1]
    )

    probabilities = np.array([value.probability for value in values])
    right = np.array([value.right for value in values])
    gaps = [each.labels * abs(each.accuracy - each.probability) for each in reliability(probabilities, right)]
    figures["ECE"] = sum(gaps) / len(values)
    figures["Brier"] = np.mean((probabilities - right) ** 2)
    return figures


def run_row(system: str, name: str, extractor: str, seeds: range) -> dict[str, float]:
    if system == "peer":
        figures = measure(run_peer(name, extractor, seeds))
        # Three of the extractors give no confidence, so the peer has no probability to judge.
        return {column: figure for column, figure in figures.items() if column not in ("ECE", "Brier")}
    return measure(run_ours(name, extractor, seeds, alternatives=system == "alternatives"))


def main() -> None:
    systems = ["gate", "alternatives", "peer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=systems, default=systems)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    rows = [(name, extractor) for name in datasets.SETS for extractor in load(name).extractions]
    with ProcessPoolExecutor(options.jobs) as pool:
        for system in options.systems:
            running = [pool.submit(run_row, system, *row, range(options.splits)) for row in rows]
            figures = {", ".join(row): done.result() for row, done in zip(rows, running, strict=True)}
            columns = list(next(iter(figures.values())))
            figures["mean"] = {
                column: np.nanmean([row[column] for row in figures.values()]) for column in columns
            }
            shown = [
                [name, *(_shown(column, row[column]) for column in columns)] for name, row in figures.items()
            ]
            print_table([system, *columns], shown)


def _shown(column: str, figure: float) -> str:
    return "-" if np.isnan(figure) else f"{figure:.1%}" if "%" in column else f"{figure:.3f}"


if __name__ == "__main__":
    main()
