"""When two values are the same, and the verdict on an extracted one."""

from datetime import date
from enum import StrEnum

from gate.values.currencies import may_be_one_currency
from gate.values.reading import Reading


class Verdict(StrEnum):
    """How an extracted value stands against its label."""

    CORRECT = "correct"
    WRONG = "wrong"
    MISSING = "missing"
    HALLUCINATED = "hallucinated"
    CORRECT_EMPTY = "correct_empty"

    @property
    def is_right(self) -> bool:
        return self is Verdict.CORRECT or self is Verdict.CORRECT_EMPTY


def same(a: Reading, b: Reading) -> bool | None:
    """Tell whether two readings of one field agree. None: it hangs on a reading that nothing settles."""
    if a.status == "ambiguous" or b.status == "ambiguous":
        return _same_if_settled(a, b)
    if a.status != b.status or a.key != b.key:
        return False
    # Lists and objects have no text, so nothing shows that two of them agree.
    return bool(a.text or a.status != "invalid") and may_be_one_currency(a.currency, b.currency)


def _same_if_settled(a: Reading, b: Reading) -> bool | None:
    if a.marker != b.marker or not may_be_one_currency(a.currency, b.currency):
        return False
    if a.options == b.options:
        return True
    if set(a.options or [a.value]).isdisjoint(b.options or [b.value]):
        return False
    # 03/04 and 04/03 differ under every date order.
    if len(a.options) == 2 and isinstance(a.options[0], date) and a.options == b.options[::-1]:
        return False
    return None


def verdict_of(expected: Reading, extracted: Reading) -> Verdict | None:
    """Grade an extracted value. None: the verdict hangs on a reading that nothing settles."""
    if expected.status == "blank":
        return Verdict.CORRECT_EMPTY if extracted.status == "blank" else Verdict.HALLUCINATED
    if extracted.status == "blank":
        return Verdict.MISSING
    agrees = same(expected, extracted)
    if agrees is None:
        return None
    return Verdict.CORRECT if agrees else Verdict.WRONG
