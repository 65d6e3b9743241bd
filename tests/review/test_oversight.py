import json
import logging
from datetime import timedelta

import pytest

from gate import Gate, Recorder
from gate.errors import CalibrationError
from gate.service.metrics import metrics_text
from gate.service.oversight import alerts
from gate.service.oversight.monitoring import lift_suspensions
from gate.service.oversight.recalibration import calibrate_from_store
from gate.store.columns import now
from gate.store.purging import Purge
from tests.review.office import AUDIT_ALL, bill, policy, truth
from tests.store.servers import wait_until

WRONG = {"total": "1.00"}
FEWEST = 29


def audit(office, numbers, *, settings=AUDIT_ALL, trusting=False, **answers):
    for number, name in zip(
        numbers, office.route(*map(bill, numbers), trusting=trusting, **settings), strict=True
    ):
        office.audit(name, truth(number, **answers))


def total_cell(calibration):
    return next(cell for key, cell in calibration.cells.items() if key[1:] == ("total", False))


def test_a_cell_that_breaks_its_budget_is_suspended_at_once_for_a_running_worker(office, caplog):
    worker = office.recorder(trusting=True)
    audit(office, range(3), trusting=True, **WRONG)
    assert worker.decide(bill(100)).route == "auto_accept"
    audit(office, range(3, 8), trusting=True, **WRONG)
    decision = worker.decide(bill(101))
    assert [(reason.code, reason.field) for reason in decision.reasons] == [("suspended", "total")]
    assert decision.fields["vendor"].cleared
    assert len(office.health().suspensions) == 1
    assert [json.loads(line)["field"] for line in caplog.messages if '"suspended"' in line] == ["total"]


def test_errors_in_values_that_did_not_clear_suspend_nothing(office):
    audit(office, range(12), **WRONG)
    assert office.health().suspensions == []


def test_an_unfinished_audit_does_not_hold_up_a_suspension(office):
    office.route(bill(100), trusting=True, **AUDIT_ALL)
    audit(office, range(8), trusting=True, **WRONG)
    assert office.cell("total").state == "suspended"


def test_auditing_the_wrong_ones_first_does_not_suspend_a_cell_within_budget(office):
    waiting = office.route(*map(bill, range(96)), trusting=True, **AUDIT_ALL)
    for number in range(0, 96, 12):
        office.audit(waiting[number], truth(number, **WRONG))
    assert office.cell("total").state == "automated"


def test_only_audits_certify_and_only_up_to_the_first_unfinished_one(office):
    for name in office.route(*map(bill, range(100, 110))):
        office.submit(name, confirmed=["vendor", "total"])
    audit(office, range(5))
    [put_off] = office.route(bill(5), **AUDIT_ALL)
    audit(office, range(6, 10))
    assert total_cell(calibrate_from_store(office.store, policy())).labels == 5
    assert office.cell("total").progress.audits == 5
    office.audit(put_off, truth(5))
    assert total_cell(calibrate_from_store(office.store, policy())).labels == 10


def test_audits_drawn_at_an_earlier_higher_rate_all_still_count(office):
    audit(office, range(20))
    office.route(*map(bill, range(20, 60)), audit_rate=0.2, uncertified_audit_rate=0.2)
    later = [entry for entry in office.desk.queue() if entry.for_audit]
    for entry in later:
        office.audit(entry.decision_id, truth(int(entry.document_id.removeprefix("bill-"))))
    assert later
    assert total_cell(calibrate_from_store(office.store, policy())).labels == 20 + len(later)


def test_strata_that_a_new_policy_merges_are_thinned_to_one_chance(office):
    for channel, numbers, rate in (("email", range(40), 1), ("scan", range(40, 80), 0.25)):
        records = [bill(number) | {"tags": {"channel": channel}} for number in numbers]
        office.route(*records, stratify_by=["channel"], audit_rate=rate)
    audits = [entry for entry in office.desk.queue(limit=100) if entry.for_audit]
    for entry in audits:
        office.audit(entry.decision_id, truth(int(entry.document_id.removeprefix("bill-"))))
    assert total_cell(calibrate_from_store(office.store, policy())).labels < len(audits) - 20


def test_the_same_audits_give_the_same_calibration_and_purged_ones_are_reported(office):
    with pytest.raises(CalibrationError, match="no reviews or audits"):
        calibrate_from_store(office.store, policy())
    audit(office, range(10))
    Purge(office.store).documents(["bill-3"])
    first, second = (calibrate_from_store(office.store, policy()) for _ in range(2))
    assert first.digest == second.digest
    assert "Reviews and audits left out because their document was purged: 1." in first.notes


def test_the_first_recalibration_is_suggested_once_a_faultless_cell_could_pass(office):
    audit(office, range(FEWEST - 1))
    assert office.cell("total").progress.describe() == "1 more to audit"
    assert office.health().advice == []
    audit(office, [FEWEST - 1])
    assert "gate calibrate --from-store" in office.health().advice[0]


def test_a_recalibration_is_suggested_only_once_the_audits_have_grown_by_the_planners_estimate(office):
    audit(office, range(20))
    failed = total_cell(calibrate_from_store(office.store, policy()))
    assert failed.threshold is None
    due = 20 + failed.plan.more_labels
    assert FEWEST < due < 100
    audit(office, range(20, due - 1))
    assert office.cell("total").progress.describe() == "1 more to audit"
    audit(office, [due - 1])
    assert office.cell("total").progress.next_step == "recalibrate"


def test_a_stratum_held_only_by_its_document_budget_is_tried_again_when_the_audits_have_doubled(office):
    strict = AUDIT_ALL | {"max_field_error": 0.2, "max_document_error": 0.1}
    audit(office, range(20), settings=strict)
    assert office.health().strata[0].documents_progress is None
    calibration = calibrate_from_store(office.store, policy(**strict))
    recorder = Recorder(Gate(policy(**strict), calibration), office.store)
    for number in range(20, 40):
        assert office.health().advice == []
        decision = recorder.decide(bill(number))
        assert decision.route == "review"
        office.audit(decision.decision_id, truth(number))
    assert office.health().strata[0].documents_progress.next_step == "recalibrate"
    calibrate_from_store(office.store, policy(**strict))
    assert office.health().next_steps == {"none", "activate"}


def test_labels_from_before_a_suspension_cannot_lift_it(office):
    audit(office, range(100), trusting=True)
    earlier = calibrate_from_store(office.store, policy())
    assert total_cell(earlier).threshold is not None
    audit(office, range(100, 108), trusting=True, **WRONG)
    assert [each.calibration for each in lift_suspensions(office.store, "admin")] == [None]
    assert total_cell(calibrate_from_store(office.store, policy())).labels == 0
    assert [each.calibration for each in lift_suspensions(office.store, "admin")] == [None]
    assert office.cell("total").progress.describe() == f"{FEWEST} more to audit"


def test_overdue_audits_raise_an_alert_in_status_logs_and_metrics(office, monkeypatch, caplog):
    [waiting] = office.route(bill(1), **AUDIT_ALL)
    assert office.health().alerts == []
    monkeypatch.setattr(alerts, "now", lambda: now() + timedelta(days=8))
    [alert] = office.health().alerts
    assert alert.message.startswith("1 audit has waited over 7 days")
    assert b'kind="overdue_audits"' in metrics_text(office.store)

    def logged():
        return [json.loads(line)["event"] for line in caplog.messages if "overdue_audits" in line]

    with caplog.at_level(logging.INFO, "gate"), alerts.logging_alerts(office.store, seconds=0.01):
        wait_until(logged)
        office.audit(waiting, truth(1))
        wait_until(lambda: len(logged()) > 1)
    assert logged() == ["alert", "alert_ended"]


@pytest.mark.parametrize(
    ("total", "kinds"),
    [("5.00", set()), ("lots", {"cleared_shift"}), (None, {"cleared_shift", "blank_shift"})],
)
def test_a_shift_in_the_share_cleared_or_blank_raises_an_alert_without_any_label(office, total, kinds):
    later = [bill(number, total=total) if number % 2 else bill(number) for number in range(60, 120)]
    office.route(*map(bill, range(60)), *later, trusting=True)
    assert {(alert.kind, alert.field_name) for alert in office.health().alerts} == {
        (k, "total") for k in kinds
    }


def test_a_new_calibration_is_not_taken_for_a_shift(office):
    office.route(*map(bill, range(60)))
    office.route(*map(bill, range(60, 120)), trusting=True)
    assert office.health().alerts == []


def test_a_new_team_sees_how_far_each_gated_field_is_from_automation(office):
    office.route(bill(1))
    [stratum] = office.health().strata
    assert [(cell.name, cell.state, cell.progress.audits_needed) for cell in stratum.cells] == [
        ("vendor", "not_certified", FEWEST),
        ("total", "not_certified", FEWEST),
    ]
