"""Watch a stream of verdicts for a broken budget, and a share for a shift."""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

HORIZON = 10_000
"""The run of verdicts over which false alarms are limited."""

# The aim is 5%. The run length is only nearly geometric, so some room is left.
_FALSE_ALARM_CHANCE = 0.04
_TUNED_TO_TIMES_THE_BUDGET = 5
_SMALLEST_STEP_TO_ROUND = 1
_SMALLEST_SHIFT = 0.05
# Chi-squared with one degree of freedom passes this about once in 130,000 looks.
_SHIFT_EVIDENCE = 20


class Cusum(NamedTuple):
    """A Bernoulli CUSUM: an error adds `step`, and a right value takes 1 off, down to 0."""

    step: float
    limit: float

    def first_alarm(self, wrong: Iterable[bool]) -> int | None:
        """How many verdicts it took to reach the limit. None if they never did.

        Turning a right verdict into a wrong one can only bring the alarm forward.
        """
        level = 0.0
        for count, is_wrong in enumerate(wrong, 1):
            level = level + self.step if is_wrong else max(level - 1, 0)
            if level >= self.limit:
                return count
        return None


@cache
def cusum_for(budget: float) -> Cusum:
    """The quickest chart that alarms in under 5% of runs of `HORIZON` independent verdicts at the budget."""
    broken = min(_TUNED_TO_TIMES_THE_BUDGET * budget, (1 + budget) / 2)
    for_a_right_value = math.log1p(-budget) - math.log1p(-broken)
    step = math.log(broken / budget) / for_a_right_value
    mean_run = HORIZON / -math.log1p(-_FALSE_ALARM_CHANCE)
    if step < _SMALLEST_STEP_TO_ROUND:
        # Lorden's bound (1971) holds for any step, and is a little slow to alarm.
        return Cusum(step, math.log(mean_run) / for_a_right_value)
    return Cusum(round(step), _lowest_limit(budget, round(step), mean_run))


def _lowest_limit(error: float, step: int, mean_run: float) -> int:
    """The lowest limit at which the mean run to a false alarm is at least `mean_run`.

    The mean run from d below the limit is L(d) = 1 + error L(d - step) + (1 - error) L(d + 1). That gives
    each L(d + 1) as slope * L(1) - offset, and the floor at 0 fixes L(1) by L(limit + 1) = L(limit).
    """
    slopes, offsets = [0.0, 1.0], [0.0, 0.0]
    while True:
        limit = len(slopes) - 1
        after_error = max(limit - step, 0)
        slopes.append((slopes[limit] - error * slopes[after_error]) / (1 - error))
        offsets.append((offsets[limit] + 1 - error * offsets[after_error]) / (1 - error))
        nearest = (offsets[-1] - offsets[limit]) / (slopes[-1] - slopes[limit])
        if nearest * slopes[limit] - offsets[limit] >= mean_run:
            return limit


class Share(NamedTuple):
    hits: int
    trials: int

    @property
    def rate(self) -> float:
        return self.hits / self.trials

    @property
    def log_likelihood(self) -> float:
        return sum(n * math.log(n / self.trials) for n in (self.hits, self.trials - self.hits) if n)


def has_shifted(before: Share, after: Share) -> bool:
    """Whether two shares differ by enough to matter, and by far more than chance would explain (a G-test)."""
    pooled = Share(before.hits + after.hits, before.trials + after.trials)
    evidence = 2 * (before.log_likelihood + after.log_likelihood - pooled.log_likelihood)
    return evidence >= _SHIFT_EVIDENCE and abs(before.rate - after.rate) >= _SMALLEST_SHIFT
