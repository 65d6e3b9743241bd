"""How often the budget breaks, in simulated worlds with known truth, through the public `calibrate`."""

import argparse
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

from benchmarks.tables import print_table
from benchmarks.worlds import BUDGET, WORLDS
from calibration.bounds import lower_bound

Outcome = dict[object, tuple[float, float]]


def simulate(name: str, run: int, holdout: bool = False) -> Outcome:
    world = WORLDS[name]
    return world.truth(world.calibrate(list(world.draw(Random(f"{name} {run}"))), holdout=holdout))


def most_breaks(outcomes: Iterable[Outcome]) -> int:
    """Each cell and each document budget is a promise of its own. Count for the one broken most."""
    breaks = Counter(
        promise for outcome in outcomes for promise, (_, error) in outcome.items() if error > BUDGET
    )
    return max(breaks.values(), default=0)


def _row(name: str, outcomes: list[Outcome]) -> list[str]:
    runs, breaks, world = len(outcomes), most_breaks(outcomes), WORLDS[name]
    shares = [
        share for outcome in outcomes for promise, (share, _) in outcome.items() if promise[1] != "document"
    ]
    kept = lower_bound(breaks, runs) <= 0.05
    cleared = sum(shares) / runs / world.fields / len(world.claims)
    return [name, f"{runs:,}", f"{cleared:.1%}", f"{breaks / runs:.1%}", "yes" if kept else "NO"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--holdout", action="store_true")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        run = partial(simulate, holdout=options.holdout)
        rows = (
            _row(name, list(pool.map(partial(run, name), range(options.runs), chunksize=10)))
            for name in WORLDS
        )
        print_table(["World", "Runs", "Values cleared", "Runs over budget", "Within 5%"], rows)


if __name__ == "__main__":
    main()
