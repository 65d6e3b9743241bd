"""The public receipts and contracts that the benchmarks read in place."""

import os
import random
import sys
from dataclasses import dataclass
from pathlib import Path

from gate import Extraction, Label, Policy, read_extractions, read_labels

DATA = Path(os.environ.get("GATE_BENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
SETS = ("sroie", "cord", "nda", "sroie-llm")


@dataclass
class Dataset:
    name: str
    policy: Policy
    labels: list[Label]
    extractions: dict[str, list[Extraction]]
    """For each extractor, its documents in order of id."""


def load(name: str) -> Dataset:
    folder = DATA / name
    if not folder.is_dir():
        sys.exit(f"{folder} is missing. Set GATE_BENCH_DATA to the folder of data sets (docs/benchmarks.md).")
    extractions = {
        path.stem: sorted(read_extractions(path, sources=folder / "sources.jsonl"), key=lambda each: each.id)
        for path in sorted((folder / "extractions").glob("*.jsonl"))
    }
    labels = list(read_labels(folder / "labels.jsonl"))
    return Dataset(name, Policy.load(folder / "policy.toml"), labels, extractions)


def split(documents: list[Extraction], seed: int) -> tuple[list[Extraction], list[Extraction]]:
    """70% to calibrate on, and the rest to route."""
    positions = list(range(len(documents)))
    random.Random(seed).shuffle(positions)
    shuffled = [documents[position] for position in positions]
    cut = len(documents) * 7 // 10
    return shuffled[:cut], shuffled[cut:]
