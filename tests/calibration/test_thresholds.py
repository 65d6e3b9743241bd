import numpy as np
import pytest
from scipy.stats import binom

from calibration.bounds import errors_allowed, labels_needed, lower_bound, upper_bound
from calibration.thresholds import certify


def certified(scores, wrong, budget=0.02, running=None):
    scores = np.asarray(scores, dtype=float)
    running = scores if running is None else np.asarray(running)
    return certify(scores, np.asarray(wrong, dtype=bool), budget, 0.95, running)


@pytest.mark.parametrize(("budget", "needed"), [(0.05, 59), (0.02, 149), (0.01, 299)])
def test_flawless_labels_certify_from_the_known_count_and_not_one_sooner(budget, needed):
    assert labels_needed(budget) == needed
    assert certified([0.99] * needed, [False] * needed, budget).threshold == 0.99
    assert certified([0.99] * (needed - 1), [False] * (needed - 1), budget).threshold is None


def test_errors_allowed_agrees_with_the_binomial_distribution():
    random = np.random.default_rng(0)
    for _ in range(40):
        budget, confidence = 10 ** random.uniform(-3, -0.05), random.choice([0.5, 0.8, 0.95, 0.9999])
        trials = (10 ** random.uniform(0, 6, 200)).astype(int)
        allowed = errors_allowed(trials, budget, confidence)
        assert (binom.cdf(allowed, trials, budget) <= 1 - confidence + 1e-9).all()
        assert (binom.cdf(allowed + 1, trials, budget) > 1 - confidence - 1e-9).all()


def test_bounds_cover_the_true_rate_as_often_as_they_claim():
    errors = np.random.default_rng(1).binomial(200, 0.07, 4000)
    assert 0.95 <= np.mean([upper_bound(count, 200) >= 0.07 for count in errors]) < 0.99
    assert 0.95 <= np.mean([lower_bound(count, 200) <= 0.07 for count in errors]) < 0.99


def test_a_tie_is_cleared_whole_or_not_at_all():
    wrong = [False] * 600 + [True] * 40
    result = certified([0.999] * 300 + [0.9] * 340, wrong)
    assert result.cleared == 300
    assert 0.99 < result.threshold < 0.999


def test_the_sequence_stops_at_its_first_failure_though_a_looser_cut_would_pass():
    scores = [0.9999] * 200 + [0.9] * 5 + [0.8] * 2000
    result = certified(scores, [False] * 200 + [True] * 5 + [False] * 2000)
    assert result.cleared == 200


def test_a_tie_that_the_folds_pulled_apart_is_not_cleared_on_the_strength_of_a_part():
    out_of_fold = [0.999] * 300 + [0.93] * 100 + [0.91] * 100 + [0.89] * 100
    running = [0.999] * 300 + [0.91] * 300
    wrong = [False] * 500 + [True] * 30 + [False] * 70
    assert 0.91 < certified(out_of_fold, wrong, running=running).threshold < 0.999


def test_spare_budget_is_not_spent_on_values_that_are_likelier_wrong_than_right():
    assert certified([0.999] * 2000 + [0.1] * 3, [False] * 2000 + [True] * 3).cleared == 2000


@pytest.mark.parametrize(
    "risk_at", [lambda u: 0.0201 + 0 * u, lambda u: 0.003 + 0.6 * u**12, lambda u: 0.06 * u]
)
def test_held_out_scores_break_the_budget_no_more_often_than_allowed(risk_at):
    random, grid, breaks, runs = np.random.default_rng(2), np.linspace(0, 1, 2001), 0, 600
    for _ in range(runs):
        ranks = random.random(1000)
        result = certified(1 - 0.05 * ranks, random.random(1000) < risk_at(ranks))
        if result.threshold is not None:
            breaks += risk_at(grid[1 - 0.05 * grid >= result.threshold]).mean() > 0.02
    assert lower_bound(breaks, runs) <= 0.05
