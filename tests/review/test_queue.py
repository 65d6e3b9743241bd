from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from gate.model.stratum import Stratum
from gate.service.review.desk import Desk
from gate.service.review.errors import NotYoursError
from gate.service.review.submission import Submission
from gate.store.purging import Purge
from gate.store.waiting import QueueFilter
from tests.review.office import bill, invoice

CONFIRM = Submission(confirmed=["vendor", "total"])


def listed(office, **wanted):
    return [entry.document_id for entry in office.desk.queue(QueueFilter(**wanted))]


def test_the_queue_is_oldest_first_and_filters_by_stratum_and_reason(office):
    office.route(bill(2), invoice(1, total="91.00"), bill(1), invoice(2))
    assert listed(office) == ["bill-2", "invoice-1", "bill-1", "invoice-2"]
    assert listed(office, stratum=Stratum(type="bill", extractor="default").key) == ["bill-2", "bill-1"]
    assert listed(office, reason="total_mismatch") == ["invoice-1"]
    assert listed(office, reason="%") == []


def test_people_who_claim_at_once_never_get_the_same_document(office):
    waiting = office.route(*map(bill, range(8)))
    desks = [Desk(office.store, f"reviewer-{number}") for number in range(10)]
    with ThreadPoolExecutor(len(desks)) as pool:
        claimed = list(pool.map(Desk.claim_next, desks))
    assert sorted(filter(None, claimed)) == sorted(waiting)


def test_a_held_document_cannot_be_taken_seen_or_saved_by_anyone_else(office):
    [held] = office.route(bill(1))
    office.desk.claim(held)
    other = office.other_desk
    for attempt in (other.claim, other.case, lambda name: other.submit(name, CONFIRM)):
        with pytest.raises(NotYoursError, match="reviewer-1 is working on this"):
            attempt(held)


def test_two_extractors_versions_of_a_document_are_never_with_two_people(office):
    first, second, other = office.route(bill(1), bill(1) | {"extractor": "other"}, bill(2))
    assert [office.desk.claim_next(), office.other_desk.claim_next()] == [first, other]
    with pytest.raises(NotYoursError, match="reviewer-1 is working on this"):
        office.other_desk.claim(second)
    office.desk.submit(first, CONFIRM)
    assert office.other_desk.claim_next() == second


def test_an_abandoned_document_comes_back_and_its_late_review_is_refused(office):
    [abandoned] = office.route(bill(1))
    slow = Desk(office.store, "slow", lease=timedelta(0))
    assert slow.claim_next() == abandoned
    assert office.desk.claim_next() == abandoned
    office.desk.submit(abandoned, CONFIRM)
    with pytest.raises(NotYoursError, match="reviewer-1 has finished this"):
        slow.submit(abandoned, CONFIRM)
    assert [review.reviewer for review in office.reviews()] == ["reviewer-1"]


def test_work_is_not_lost_to_a_lapsed_lease_that_nobody_took_over(office):
    [waiting] = office.route(bill(1))
    slow = Desk(office.store, "slow", lease=timedelta(0))
    slow.claim_next()
    assert slow.submit(waiting, CONFIRM) == "saved"


def test_checking_an_answer_renews_the_lease(office):
    [waiting] = office.route(bill(1))
    Desk(office.store, "reviewer-1", lease=timedelta(0)).claim_next()
    office.desk.check(waiting, Submission())
    assert office.other_desk.claim_next() is None


def test_claiming_again_resumes_and_skipping_gives_the_document_back(office):
    first, second = office.route(bill(1), bill(2))
    assert [office.desk.claim_next(), office.desk.claim_next()] == [first, first]
    assert office.desk.claim_next(skip=[first]) == second
    assert office.other_desk.claim_next() == first


@pytest.mark.parametrize("removed_by", ["a new version", "a purge"])
def test_a_document_that_has_left_the_queue_cannot_be_saved(office, removed_by):
    [old] = office.route(bill(1))
    office.desk.claim(old)
    if removed_by == "a purge":
        Purge(office.store).documents(["bill-1"])
    else:
        office.route(bill(1, total="7.00"))
    with pytest.raises(NotYoursError, match="replaced or purged"):
        office.desk.submit(old, CONFIRM)
