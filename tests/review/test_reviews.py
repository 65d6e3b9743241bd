import pytest

from gate.service.review.errors import AnswerError
from gate.service.review.lookup import story_for
from gate.service.review.submission import Submission
from gate.store.columns import now
from tests.review.office import bill, invoice

THE_REST = ["issued", "lines"]


def test_a_review_is_stored_with_who_and_when_beside_the_original(office):
    [waiting] = office.route(bill(1, total="$701.50"))
    began = now()
    office.submit(waiting, confirmed=["vendor"], values={"total": "$101.50"})
    story = story_for(office.store, "anyone", "bill-1")
    [review] = story.reviews
    assert (review.reviewer, review.outcome, review.audit) == ("reviewer-1", "accepted", False)
    assert began <= review.reviewed_at <= now()
    assert story.shown[0].decision().fields["total"].raw == "$701.50"
    assert office.exported()["bill-1"]["fields"]["total"] == "101.50"
    assert office.desk.queue() == []


def test_only_the_fields_that_were_checked_become_labels(office):
    [waiting] = office.route(bill(1, total="lots", note="Paid"), trusting=True)
    office.submit(waiting, values={"total": None})
    assert [review.labels for review in office.reviews()] == [{"total": None}]


def test_a_corrected_amount_is_exported_with_its_own_currency_and_marker(office):
    [waiting] = office.route(bill(1))
    office.submit(waiting, confirmed=["vendor"], values={"total": "€101.50 CR"})
    final = office.exported()["bill-1"]
    assert (final["currencies"], final["markers"]) == ({"total": "€"}, {"total": "CR"})


@pytest.mark.parametrize(
    ("submission", "message"),
    [
        ({"confirmed": ["vendor"]}, "total: Confirm or correct it"),
        ({"confirmed": ["vendor"], "values": {"total": "ten"}}, "total: 'ten' is not one number"),
        ({"confirmed": ["vendor"], "values": {"total": [1]}}, "total: This is a list"),
        ({"confirmed": ["vendor", "total", "totl"]}, "Did you mean 'total'"),
        ({"confirmed": ["vendor", "total"], "values": {"total": "1"}}, "total: It is also confirmed"),
    ],
)
def test_a_review_that_is_incomplete_or_unreadable_saves_nothing(office, submission, message):
    [waiting] = office.route(bill(1))
    with pytest.raises(AnswerError, match=message):
        office.submit(waiting, **submission)
    assert office.reviews() == []
    assert len(office.desk.queue()) == 1


def test_totals_are_rechecked_with_the_corrections_before_saving(office):
    [waiting] = office.route(invoice(total="900.00", calculated_total="900.00"))
    with pytest.raises(AnswerError, match=r"90\.00, and the stated total is 99\.00"):
        office.submit(waiting, confirmed=THE_REST, values={"total": "99.00"})
    mended = Submission(confirmed=THE_REST, values={"total": "90.00"})
    assert office.desk.check(waiting, mended).totals.status == "match"
    assert office.desk.submit(waiting, mended) == "saved"


def test_a_document_that_itself_does_not_add_up_can_be_saved_on_purpose(office):
    [waiting] = office.route(invoice(total="99.00"))
    office.submit(waiting, confirmed=[*THE_REST, "total"], accept_mismatch=True)
    assert office.exported()["invoice-1"]["fields"]["total"] == "99.00"


def test_a_rejected_document_hands_on_no_values_and_gives_no_labels(office):
    [waiting] = office.route(bill(1))
    office.submit(waiting, values={"total": "half typed"}, reject=True)
    final = office.exported()["bill-1"]
    assert (final["status"], final["fields"]) == ("rejected", None)
    assert office.reviews()[0].labels == {}


def test_a_type_that_the_policy_lacks_can_still_be_reviewed(office):
    [waiting] = office.route({"id": "memo-1", "type": "memo", "fields": {"to": "Sales", "copies": [1, 2]}})
    office.submit(waiting, confirmed=["copies"], values={"to": "Stores"})
    assert office.exported()["memo-1"]["fields"] == {"to": "Stores", "copies": [1, 2]}
