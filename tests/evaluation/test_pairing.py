import random

from gate.evaluation.pairing import pair
from tests.evaluation.scenes import answer, codes, label, policy_of

POLICY = policy_of({"vendor": "text"})
ACME, BOLT = {"vendor": "Acme"}, {"vendor": "Bolt"}


def test_labels_that_disagree_are_refused_and_those_that_agree_count_once():
    labels = [label("a", ACME), label("a", BOLT), label("b", ACME), label("b", ACME)]
    pairing = pair(POLICY, [answer("a", ACME), answer("b", ACME)], labels)
    assert [each.label.id for each in pairing.pairs] == ["b"]
    assert [(notice.code, notice.examples, notice.refused) for notice in pairing.notices] == [
        ("conflicting_labels", ("a",), True),
        ("repeated_labels", ("b",), False),
    ]


def test_a_selected_label_adds_nothing_to_a_random_one():
    labels = [label("a", ACME | {"total": 5}, sample="selected"), label("a", ACME)]
    merged = pair(policy_of(), [answer("a", ACME)], labels).labels["a"]
    assert (merged.sample, merged.fields) == ("random", ACME)


def test_different_answers_of_one_attempt_are_refused_and_a_retry_is_not():
    answers = [answer("a", ACME), answer("a", BOLT), answer("a", ACME, attempt=2), *[answer("b", ACME)] * 2]
    pairing = pair(POLICY, answers, [label("a", ACME), label("b", ACME)])
    assert [(each.id, each.attempt) for each, _ in pairing.pairs] == [("a", 2), ("b", 1)]
    assert codes(pairing) == ["conflicting_extractions", "repeated_extractions"]


def test_whatever_goes_ungraded_is_reported():
    answers = [answer("a", ACME), answer("b", ACME, type="memo"), answer("c", ACME)]
    labels = [label("a", {"vendr": "Acme"}), label("b", ACME), label("c", {}), label("007", ACME)]
    pairing = pair(POLICY, answers, labels)
    assert codes(pairing) == ["unfilled", "unknown_type", "unmatched_labels", "unknown_key", "not_labelled"]
    assert "Did you mean 'vendor'?" in str(pairing.notices[3])
    assert "007" in str(pairing.notices[2])
    assert "007" not in pairing.notices[2].summary


def test_line_order_changes_nothing():
    chance = random.Random(0)
    answers = [answer(chance.randrange(30), chance.choice([ACME, BOLT])) for _ in range(40)]
    labels = [label(chance.randrange(30), chance.choice([ACME, BOLT])) for _ in range(40)]
    first = pair(POLICY, answers, labels)
    assert first.pairs
    assert pair(POLICY, answers[::-1], labels[::-1]) == first


def test_a_label_of_a_type_that_the_policy_lacks_is_reported():
    (notice,) = pair(POLICY, [answer("a", ACME)], [label("a", ACME, type="quote")]).notices
    assert (notice.code, notice.examples) == ("unknown_label_type", ("a 'quote'",))
