import numpy as np
import pytest
from scipy import stats

from gate.evaluation.estimates import holm, mean, share, sign_test, t_test


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
def test_equal_weights_give_the_exact_binomial_interval(hits):
    estimate = share([3.7] * 40, [1] * hits + [0] * (40 - hits)).estimate(0.95)
    assert (estimate.low, estimate.high) == pytest.approx(stats.binomtest(hits, 40).proportion_ci())


def test_errors_that_come_in_whole_documents_count_once_a_document():
    assert share([1] * 50, [4] * 40 + [0] * 10, [4] * 50).size == pytest.approx(50)


def test_a_weighted_interval_covers_the_traffics_true_share():
    chance = np.random.default_rng(0)
    weights, rates = np.repeat([20.0, 1.0], 60), np.repeat([0.95, 0.6], 60)
    truth = np.average(rates, weights=weights)
    estimates = [share(weights, chance.random(120) < rates).estimate(0.95) for _ in range(600)]
    assert np.mean([each.low <= truth <= each.high for each in estimates]) >= 0.93


def test_equal_weights_give_the_textbook_tests():
    gaps = np.random.default_rng(0).normal(0.3, 1, 25)
    textbook, estimate = stats.ttest_1samp(gaps, 0), mean([2] * 25, gaps, 0.95)
    assert t_test([2] * 25, gaps) == pytest.approx(textbook.pvalue)
    assert (estimate.low, estimate.high) == pytest.approx(textbook.confidence_interval())
    assert sign_test([2] * 30, [1] * 9 + [-1] * 2 + [0] * 19) == pytest.approx(stats.binomtest(2, 11).pvalue)


def test_one_document_or_no_difference_proves_nothing():
    assert (t_test([1], [5]), t_test([1, 1], [0, 0]), mean([1], [5], 0.95).low) == (1, 1, None)


def test_many_tests_raise_each_p_value():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
