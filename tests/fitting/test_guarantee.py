"""A quick, seeded run of the simulation in benchmarks/guarantee.py."""

import pytest

from benchmarks.guarantee import most_breaks, simulate
from benchmarks.worlds import WORLDS
from calibration.bounds import lower_bound

RUNS = 20
WITH_WORK_TO_CLEAR = {"sharp score", "heavy ties", "mostly blank field", "document budget"}


@pytest.mark.parametrize("world", WORLDS)
def test_the_budget_breaks_no_more_often_than_the_confidence_level_allows(world):
    outcomes = [simulate(world, run) for run in range(RUNS)]
    assert lower_bound(most_breaks(outcomes), RUNS, confidence=0.999) <= 0.05
    if world in WITH_WORK_TO_CLEAR:
        assert sum(bool(outcome) for outcome in outcomes) >= 0.8 * RUNS
