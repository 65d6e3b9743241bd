import pytest

from gate.model.stratum import CellKey, Stratum
from gate.service.audit_draw import AuditDraw
from gate.service.export import final_values
from gate.service.review.errors import AnswerError, NotYoursError, WithheldError
from gate.service.review.lookup import story_for
from gate.service.review.submission import Submission
from gate.store.waiting import QueueFilter
from tests.review.office import AUDIT_ALL, bill, policy, trusting_calibration, truth

BILLS = Stratum(type="bill", extractor="default")


def drawn(key=b"key", calibration=None, suspended=()):
    draw = AuditDraw(key, policy(audit_rate=0.05), calibration, suspended)
    return {number for number in range(4000) if draw.chance_if_drawn(f"bill-{number}", BILLS)}


def test_a_stratum_is_audited_at_the_higher_rate_until_certified_and_again_while_suspended():
    assert 900 < len(drawn()) < 1100
    assert 150 < len(drawn(calibration=trusting_calibration())) < 250
    assert (
        drawn(calibration=trusting_calibration(), suspended=[CellKey(BILLS.key, "total", False)]) == drawn()
    )


def test_the_draw_cannot_be_foretold_without_the_key():
    assert len(drawn(b"one") & drawn(b"other")) < 320


def test_an_audit_does_not_hold_back_an_auto_accepted_document_nor_resend_one_that_was_right(office):
    [audit] = office.route(bill(1), trusting=True, **AUDIT_ALL)
    assert office.exported()["bill-1"]["status"] == "auto_accepted"
    cursor = final_values(office.store)[1]
    assert office.submit(audit, values=truth(1, vendor="harbour supplies")) == "saved"
    assert office.exported(after=cursor) == {}


def test_a_wrong_auto_accepted_value_reaches_export_as_a_correction(office):
    [audit] = office.route(bill(1), trusting=True, **AUDIT_ALL)
    cursor = final_values(office.store)[1]
    office.audit(audit, truth(1, vendor="harbour supplies", total="707.50"))
    final = office.exported(after=cursor)["bill-1"]
    assert final["status"] == "reviewed"
    assert final["fields"] == {"vendor": "Harbour Supplies", "total": "707.50", "note": None}
    assert office.cell("total").error.errors == 1


def test_a_document_in_both_queues_is_worked_once(office):
    [both] = office.route(bill(1), **AUDIT_ALL)
    assert len(office.desk.queue()) == 1
    assert office.submit(both, values=truth(1)) == "saved"
    assert office.desk.queue() == []
    assert office.exported()["bill-1"]["status"] == "reviewed"


def test_an_audit_asks_for_every_gated_field_and_takes_no_confirmations(office):
    [audit] = office.route(bill(1), **AUDIT_ALL)
    with pytest.raises(AnswerError, match="total: Give its value"):
        office.submit(audit, values={"vendor": "Harbour Supplies"})
    with pytest.raises(AnswerError, match="takes values only"):
        office.submit(audit, confirmed=["vendor", "total"])


def test_checking_a_blind_answer_does_not_tell_whether_it_matches(office):
    right, wrong = office.route(bill(1), bill(2), **AUDIT_ALL)
    answer = Submission(values=truth(1))
    assert office.desk.check(right, answer) == office.desk.check(wrong, answer)


def test_a_slip_of_the_auditor_is_settled_and_not_counted_against_the_extractor(office):
    [audit] = office.route(bill(1), trusting=True, **AUDIT_ALL)
    assert office.submit(audit, values=truth(1, total="110.50")) == "settle"
    assert office.desk.case(audit).to_check == ["total"]
    assert office.submit(audit, confirmed=["total"]) == "saved"
    error = office.cell("total").error
    assert (error.audited, error.errors) == (1, 0)


def test_blind_answers_outlast_the_lease_and_a_disagreement_cannot_be_rejected_away(office):
    [audit] = office.route(bill(1), trusting=True, **AUDIT_ALL)
    office.submit(audit, values=truth(1, total="5"))
    office.desk.release()
    assert office.other_desk.claim_next() == audit
    assert office.other_desk.case(audit).typed["total"] == "5"
    with pytest.raises(AnswerError, match="total: Confirm or correct it"):
        office.other_desk.submit(audit, Submission(reject=True))


def test_rejecting_blind_counts_what_was_cleared_as_wrong(office):
    [audit] = office.route(bill(1), trusting=True, **AUDIT_ALL)
    office.submit(audit, reject=True)
    assert office.cell("total").error.errors == 1
    assert office.exported()["bill-1"]["status"] == "rejected"


def test_agreeing_values_do_not_wave_a_duplicate_through(office):
    _, copy = office.route(bill(1), bill(1) | {"id": "copy"}, hold_duplicates=True, **AUDIT_ALL)
    assert office.submit(copy, values=truth(1)) == "settle"
    office.submit(copy, reject=True)
    assert office.exported()["copy"]["status"] == "rejected"
    assert office.reviews()[0].labels.keys() == {"vendor", "total"}


def test_the_queue_does_not_give_away_why_an_audit_was_held(office):
    office.route(bill(1, total="lots"), **AUDIT_ALL)
    [entry] = office.desk.queue()
    assert (entry.codes, entry.for_review) == ("", False)
    assert office.desk.queue(QueueFilter(reason="invalid_value")) == []


def test_no_version_of_a_document_is_explained_or_reviewed_before_its_audit(office):
    [review] = office.route(bill(1) | {"extractor": "other"})
    [audit] = office.route(bill(1), **AUDIT_ALL)
    for name in ("bill-1", review, audit):
        with pytest.raises(WithheldError):
            story_for(office.store, "reviewer-1", name)
    with pytest.raises(WithheldError):
        office.desk.claim(review)
    assert office.desk.claim_next() == audit
    assert office.other_desk.claim_next() is None
    office.audit(audit, truth(1))
    assert story_for(office.store, "reviewer-1", "bill-1").reviews
    assert office.desk.claim_next() == review


def test_whoever_reveals_a_document_is_never_given_its_audit(office):
    [audit] = office.route(bill(1), **AUDIT_ALL)
    office.desk.claim(audit)
    story_for(office.store, "reviewer-1", "bill-1", reveal=True)
    assert office.desk.claim_next() is None
    with pytest.raises(NotYoursError, match="someone else must audit it"):
        office.submit(audit, values=truth(1))
    assert office.other_desk.claim_next() == audit


def test_the_same_text_from_a_second_extractor_is_not_typed_again(office):
    first, second = office.route(bill(1), bill(1, total="9.00") | {"extractor": "other"}, **AUDIT_ALL)
    office.audit(first, truth(1))
    office.desk.claim(second)
    case = office.desk.case(second)
    assert (case.stage, case.to_check) == ("settle", ["total"])


def test_the_audit_of_an_attempt_that_was_sent_back_hands_nothing_on(office):
    [retry] = office.route(bill(1, total="lots"), max_retries=1, **AUDIT_ALL)
    office.audit(retry, truth(1))
    assert office.reviews()[0].audit
    assert office.exported() == {}
