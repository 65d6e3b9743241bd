"""Simulate the audit monitor: `python -m benchmarks.monitor`."""

from collections.abc import Iterator
from itertools import chain, islice
from random import Random
from statistics import median

from benchmarks.tables import print_table
from calibration.monitor import HORIZON, cusum_for


def verdicts(error: float, random: Random) -> Iterator[bool]:
    while True:
        yield random.random() < error


def share_wrongly_suspended(budget: float, runs: int, seed: int = 0) -> float:
    """The share of runs in which a cell that is exactly at its budget is suspended."""
    chart, random = cusum_for(budget), Random(seed)
    alarms = [chart.first_alarm(islice(verdicts(budget, random), HORIZON)) for _ in range(runs)]
    return sum(alarm is not None for alarm in alarms) / runs


def delays_after_a_jump(budget: float, healthy: float, broken: float, runs: int, seed: int = 0) -> list[int]:
    """How many audited values it takes to catch a jump that follows a long healthy run."""
    chart, random = cusum_for(budget), Random(seed)
    alarms = [
        chart.first_alarm(chain(islice(verdicts(healthy, random), HORIZON), verdicts(broken, random)))
        for _ in range(runs)
    ]
    return sorted(alarm - HORIZON for alarm in alarms if alarm and alarm > HORIZON)


def _row(budget: float, runs: int) -> list[str]:
    delays = delays_after_a_jump(budget, budget / 2, 5 * budget, runs)
    return [
        f"{budget:.1%}",
        f"{share_wrongly_suspended(budget, runs):.1%}",
        f"{budget / 2:.2%} to {5 * budget:.1%}",
        f"{median(delays):.0f}",
        str(delays[len(delays) * 9 // 10]),
    ]


def main(runs: int = 4000) -> None:
    print(f"{runs:,} runs for each figure. The jump follows {HORIZON:,} healthy audited values.\n")
    print_table(
        [
            "Budget",
            f"Suspended within {HORIZON:,} values at the budget",
            "Jump in error",
            "Values to catch it: median",
            "9 in 10",
        ],
        (_row(budget, runs) for budget in (0.005, 0.01, 0.02, 0.05, 0.1)),
    )


if __name__ == "__main__":
    main()
