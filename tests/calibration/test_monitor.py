from random import Random
from statistics import median

import pytest

from benchmarks.monitor import delays_after_a_jump, share_wrongly_suspended
from calibration.monitor import HORIZON, Share, cusum_for, has_shifted


def exact_chance_of_an_alarm(budget):
    """Follow the whole distribution of the level, one verdict at a time."""
    import numpy as np

    step, limit = cusum_for(budget)
    chances = np.zeros(limit)
    chances[0] = 1
    for _ in range(HORIZON):
        after = np.zeros(limit)
        after[step:] = budget * chances[:-step]
        after[:-1] += (1 - budget) * chances[1:]
        after[0] += (1 - budget) * chances[0]
        chances = after
    return 1 - chances.sum()


@pytest.mark.parametrize("budget", [0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3])
def test_a_cell_at_its_budget_has_under_a_5_percent_chance_of_suspension(budget):
    assert 0.015 < exact_chance_of_an_alarm(budget) <= 0.05


@pytest.mark.parametrize(("budget", "runs"), [(0.02, 600), (0.5, 60), (0.9, 60)])
def test_in_simulation_at_most_5_percent_of_runs_at_the_budget_are_suspended(budget, runs):
    assert share_wrongly_suspended(budget, runs) <= 0.05


def test_a_jump_from_1_to_10_percent_after_a_long_healthy_run_is_caught_within_a_median_of_100():
    delays = delays_after_a_jump(0.02, healthy=0.01, broken=0.1, runs=600)
    assert len(delays) >= 595
    assert median(delays) <= 100


@pytest.mark.parametrize("budget", [1e-9, 1e-4, 0.02, 0.3, 0.9])
def test_a_cell_that_is_always_wrong_is_caught_at_any_budget(budget):
    assert cusum_for(budget).first_alarm([True] * 300) is not None
    assert cusum_for(budget).first_alarm([False] * 300) is None


def test_taking_unknown_verdicts_as_right_never_brings_an_alarm_forward():
    random, chart = Random(0), cusum_for(0.02)
    for _ in range(200):
        verdicts = [random.random() < 0.1 for _ in range(400)]
        known = [wrong and random.random() < 0.8 for wrong in verdicts]
        assert (chart.first_alarm(verdicts) or 401) <= (chart.first_alarm(known) or 401)


def test_a_steady_share_is_not_taken_for_a_shift():
    random = Random(0)

    def share(rate):
        return Share(sum(random.random() < rate for _ in range(400)), 400)

    assert not any(has_shifted(share(rate), share(rate)) for rate in (0, 0.02, 0.5, 0.9) for _ in range(100))
    assert has_shifted(share(0.9), share(0.7))
    assert has_shifted(share(0), share(0.1))


def test_a_shift_too_small_to_matter_is_ignored_however_sure_it_is():
    assert not has_shifted(Share(900_000, 10**6), Share(890_000, 10**6))
