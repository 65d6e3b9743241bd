"""Follow the label planner's advice in simulated worlds, and see whether it delivers."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import mean, median

from benchmarks.tables import print_table
from benchmarks.worlds import World, gentle, sharp, uninformative
from calibration.plan import Plan

CASES = {
    "2% wrong, 40 labels": World({"x": uninformative(0.02)}, {"x": 40}),
    "3% wrong, 150 labels": World({"x": uninformative(0.03)}, {"x": 150}),
    "sharp score, 60 labels": World({"x": sharp}, {"x": 60}),
    "gentle score, 120 labels": World({"x": gentle}, {"x": 120}),
    "12% wrong, 300 labels (hopeless)": World({"x": uninformative(0.12)}, {"x": 300}),
}


def follow_advice(name: str, run: int) -> tuple[Plan | None, float | None]:
    """Return the plan and, where it promised a share, the share that its labels then cleared."""
    world, random = CASES[name], Random(f"{name} {run}")
    drawn = list(world.draw(random))
    plan = world.calibrate(drawn).strata[0].cells[0].plan
    if plan is None or plan.share_cleared is None:
        return plan, None
    drawn += world.draw(random, {"x": plan.more_labels})
    return plan, world.calibrate(drawn).strata[0].cells[0].share_cleared


def _row(name: str, outcomes: list[tuple[Plan | None, float | None]]) -> list[str]:
    plans = [plan for plan, _ in outcomes if plan]
    followed = [(plan, share) for plan, share in outcomes if share is not None]
    row = [name, len(followed), sum(plan.more_labels is None for plan in plans)]
    if not followed:
        return [*row, "-", "-", "-"]
    planned = mean(plan.share_cleared for plan, _ in followed)
    return [
        *row,
        f"{median(plan.more_labels for plan, _ in followed):,.0f}",
        f"{mean(share > 0 for _, share in followed):.0%}",
        f"{planned:.0%} / {mean(share for _, share in followed):.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    headers = [
        "Case",
        "Estimates",
        '"Too weak"',
        "Median labels asked",
        "Then certified",
        "Share planned / reached",
    ]
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = range(options.runs)
        rows = (_row(name, list(pool.map(partial(follow_advice, name), runs))) for name in CASES)
        print_table(headers, rows)


if __name__ == "__main__":
    main()
