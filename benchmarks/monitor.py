"""Simulate the audit monitor: `python -m benchmarks.monitor`."""

from collections.abc import Iterator
from itertools import chain, islice
from random import Random
from statistics import median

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


def main(runs: int = 4000) -> None:
    print(f"{runs:,} runs for each figure. The jump is from half the budget to five times the budget,")
    print(f"after {HORIZON:,} healthy values.\n")
    print(f"budget  wrongly suspended in {HORIZON:,}  values to catch the jump: median  9 in 10")
    for budget in (0.005, 0.01, 0.02, 0.05, 0.1):
        wrongly = share_wrongly_suspended(budget, runs)
        delays = delays_after_a_jump(budget, budget / 2, 5 * budget, runs)
        print(f"{budget:6.1%}  {wrongly:27.1%}  {median(delays):32.0f}  {delays[len(delays) * 9 // 10]:7}")


if __name__ == "__main__":
    main()
