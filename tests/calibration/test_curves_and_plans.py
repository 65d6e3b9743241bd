import numpy as np
import pytest

from calibration.curve_fitting import fit_curve, probabilities
from calibration.memory import FittedMemory, Tally
from calibration.planner import plan_labels

GRID = np.linspace(0.05, 0.95, 19)


def sample(count, truth):
    random = np.random.default_rng(0)
    scores = random.random(count)
    return scores, random.random(count) < truth(scores)


@pytest.mark.parametrize("method", ["isotonic", "platt"])
def test_a_curve_corrects_an_overconfident_score_and_never_falls(method):
    def truth(scores):
        return scores / (scores + 4 * (1 - scores))

    fitted = probabilities(fit_curve(*sample(8000, truth), method), GRID)
    assert np.abs(fitted - truth(GRID)).mean() < 0.03
    assert (np.diff(fitted) >= 0).all()


def test_auto_takes_platt_on_few_labels_and_isotonic_where_it_is_better():
    def step(scores):
        return np.where(scores > 0.5, 0.95, 0.3)

    assert fit_curve(*sample(300, step), "auto").method == "platt"
    assert fit_curve(*sample(4000, step), "auto").method == "isotonic"


@pytest.mark.parametrize("method", ["isotonic", "platt"])
@pytest.mark.parametrize("right", [[True], [False], [True] * 50, [False] * 50])
def test_labels_of_one_kind_never_give_certainty(method, right):
    curve = fit_curve(np.full(len(right), 0.9), np.array(right), method)
    assert 0 < curve(0.9) < 1


def plan(count, errors, cleared=0.0):
    wrong = np.arange(count) < errors
    risks = np.full(count, (errors + 0.5) / (count + 1))
    return plan_labels(
        np.full(count, 0.9), risks, wrong, labels=count, cleared=cleared, budget=0.02, confidence=0.95
    )


def test_the_planner_asks_for_more_labels_the_nearer_the_error_is_to_the_budget():
    assert 49 <= plan(100, 0).more_labels < plan(200, 1).more_labels < plan(200, 3).more_labels


def test_the_planner_says_when_no_number_of_labels_will_do():
    assert plan(400, 40).more_labels is None


def test_one_error_in_a_few_labels_is_too_little_to_give_up():
    assert plan(5, 1).more_labels >= 231
    assert "at least" in plan(5, 1).describe()


def test_one_early_error_does_not_put_the_next_calibration_out_of_reach():
    assert 87 <= plan(149, 1).more_labels <= 2000


def test_the_least_number_of_labels_is_not_rounded_up():
    assert plan(3, 0).more_labels == 146


def test_a_cell_that_clears_nearly_all_has_no_plan():
    assert plan(1000, 2, cleared=1.0) is None


def test_a_memory_without_a_document_is_the_memory_that_never_learned_it():
    random = np.random.default_rng(0)
    lessons = [[frozenset(random.integers(20, size=5).tolist()) for _ in "gb"] for _ in range(30)]
    whole, rest, cues = Tally(), Tally(), list(range(22))
    for number, lesson in enumerate(lessons):
        whole.learn(*lesson)
        if number:
            rest.learn(*lesson)
    assert (
        whole.without(*lessons[0]).leans(cues) == rest.leans(cues) == FittedMemory(rest.counts()).leans(cues)
    )
    assert whole.leans(cues) != rest.leans(cues)
