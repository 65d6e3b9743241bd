import json
from random import Random

import pytest

from gate import Calibration, Extraction, Gate, Label, Policy, calibrate
from gate.errors import CalibrationError
from gate.evaluation.fitting import fit
from tests.builders import bill, bill_policy, bills, cell_of


@pytest.fixture(scope="module")
def calibration():
    return calibrate(bill_policy(), *bills(240))


def test_flawless_labels_with_equal_evidence_certify_their_cell():
    policy = Policy.model_validate(
        {"max_field_error": 0.1, "types": {"bill": {"fields": {"total": "currency"}}}}
    )
    for count in range(40, 110, 10):
        totals = {number: {"total": f"{100 + number}.50"} for number in range(count)}
        bills = [{"id": number, "type": "bill", "fields": fields} for number, fields in totals.items()]
        labels = [{"id": number, "fields": fields} for number, fields in totals.items()]
        assert calibrate(policy, bills, labels).strata[0].cells[0].share_cleared == 1


def test_the_words_before_a_value_tell_right_from_wrong_where_confidence_cannot(calibration):
    total = cell_of(calibration, "stated_total")
    assert (total.labels, total.accuracy) == (240, 0.875)
    assert total.share_cleared > 0.8
    assert total.bound <= 0.05


def test_the_file_does_not_depend_on_the_order_of_lines(calibration):
    extractions, labels = bills(240)
    Random(1).shuffle(extractions)
    Random(2).shuffle(labels)
    assert calibrate(bill_policy(), extractions, labels).to_json() == calibration.to_json()
    assert calibrate(bill_policy(), extractions, labels, seed=1).scorer != calibration.scorer


def test_a_saved_calibration_loads_whole_and_holds_no_text_in_the_clear(calibration, tmp_path):
    calibration.save(tmp_path / "c.json")
    assert Calibration.load(tmp_path / "c.json").digest == calibration.digest
    content = (tmp_path / "c.json").read_text().lower()
    for secret in ("harbour", "supplies", "cash", "bill-1", f'"{bill(1)[1].fields["stated_total"]}'):
        assert secret not in content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a calibration"),
        ('{"format_version": 2, "scorer": {}}', "Upgrade"),
        ('{"format_version": 1, "scorer": {}}', "damaged"),
    ],
)
def test_a_broken_calibration_file_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "c.json").write_text(content)
    with pytest.raises(CalibrationError, match=rf"c\.json.*{message}"):
        Calibration.load(tmp_path / "c.json")


@pytest.mark.parametrize("holdout", [False, True])
@pytest.mark.parametrize(("count", "wrong_every"), [(1, 2), (1, 1), (3, 1), (200, 1)])
def test_too_few_or_all_wrong_labels_give_a_reason_and_no_exception(count, wrong_every, holdout):
    fitted = calibrate(bill_policy(), *bills(count, wrong_every=wrong_every, start=1), holdout=holdout)
    total = cell_of(fitted, "stated_total")
    assert total.threshold is None
    assert total.why_not
    assert Gate(bill_policy(), fitted).decide(bill(999)[0]).route == "review"


def test_no_labels_give_a_calibration_that_clears_nothing():
    fitted = calibrate(bill_policy(), bills(5)[0], [])
    assert [reason.code for reason in Gate(bill_policy(), fitted).decide(bill(9)[0]).reasons] == [
        "unknown_stratum"
    ]


def test_all_right_labels_certify():
    fitted = calibrate(bill_policy(), *bills(100, wrong_every=1000, start=1))
    assert cell_of(fitted, "stated_total").share_cleared > 0.9


def test_selected_labels_never_certify():
    extractions, labels = bills(240)
    selected = [label.model_copy(update={"sample": "selected"}) for label in labels[20:]]
    fitted = calibrate(bill_policy(), extractions, labels[:20] + selected)
    assert (cell_of(fitted, "vendor").labels, cell_of(fitted, "vendor").threshold) == (20, None)
    assert any("Selected labels" in note and "220" in note for note in fitted.notes)


def test_copies_of_one_document_count_once():
    extractions, labels = bills(10, start=1, wrong_every=100)
    copies = [each.model_copy(update={"id": f"{each.id}/{n}"}) for each in extractions for n in range(30)]
    truths = [each.model_copy(update={"id": f"{each.id}/{n}"}) for each in labels for n in range(30)]
    assert cell_of(calibrate(bill_policy(), copies, truths), "vendor").labels == 10


def test_an_oversampled_tag_is_thinned_back_to_its_share():
    extractions, labels = bills(300)
    weighted = [
        label.model_copy(update={"weight": 10.0 if n < 100 else 1.0}) for n, label in enumerate(labels)
    ]
    assert 108 <= cell_of(calibrate(bill_policy(), extractions, weighted), "vendor").labels <= 132


def test_stale_documents_do_not_certify_their_cell(calibration):
    extractions, labels = bills(240)
    key = next(key for key in calibration.cells if key.field == "vendor" and not key.blank)
    fitted = calibrate(bill_policy(), extractions, labels, stale={key: {label.id for label in labels[:200]}})
    assert (cell_of(fitted, "vendor").labels, cell_of(fitted, "stated_total").labels) == (40, 240)


def test_a_key_left_out_of_a_label_is_not_graded():
    extractions, labels = bills(80)
    partial = [Label(id=label.id, fields={"vendor": label.fields["vendor"]}) for label in labels]
    fitted = calibrate(bill_policy(), extractions, partial)
    assert (cell_of(fitted, "stated_total").labels, fitted.strata[0].documents.labels) == (0, 0)


def test_holdout_keeps_the_labels_of_fit_fields_and_documents_apart():
    fitted = calibrate(bill_policy(max_document_error=0.1), *bills(400), holdout=True)
    assert (cell_of(fitted, "vendor").labels, fitted.strata[0].documents.labels) == (160, 120)
    assert fitted.strata[0].documents.threshold is not None


def test_labels_past_what_the_scorer_learns_from_still_certify(monkeypatch):
    monkeypatch.setattr(fit, "_MOST_LEARNED", 300)
    total = cell_of(calibrate(bill_policy(), *bills(500)), "stated_total")
    assert total.labels == 500
    assert total.share_cleared > 0.8


def test_a_value_cannot_vouch_for_itself_through_memory():
    random = Random(0)
    extractions = [
        Extraction(id=str(n), type="bill", fields={"vendor": f"shop {random.getrandbits(40)}"})
        for n in range(400)
    ]
    labels = [
        Label(
            id=each.id, fields={"vendor": each.fields["vendor"].value if random.random() < 0.7 else "other"}
        )
        for each in extractions
    ]
    assert cell_of(calibrate(bill_policy(), extractions, labels), "vendor").threshold is None


def test_a_looser_budget_never_estimates_less(calibration):
    shares = [estimate.values_cleared for estimate in calibration.strata[0].what_if]
    assert shares == sorted(shares)
    assert shares[0] == 0 < shares[-1]


def write_files(tmp_path, extractor="default"):
    extractions, labels = bills(120, extractor=extractor)
    (tmp_path / "e.jsonl").write_bytes(b"\n".join(each.to_json() for each in extractions))
    (tmp_path / "l.jsonl").write_text("\n".join(label.model_dump_json() for label in labels))
    fields = 'vendor = "text"\nstated_total = { type = "currency", max_field_error = 0.01 }'
    (tmp_path / "p.toml").write_text(f"max_field_error = 0.05\n[types.bill.fields]\n{fields}")
    return ("calibrate", "e.jsonl", "--labels", "l.jsonl", "--policy", "p.toml", "--out", "c.json")


def test_the_command_ends_with_each_cell_and_why_it_is_not_certified(gate, tmp_path):
    result = gate(*write_files(tmp_path))
    assert result.code == 0
    assert (
        "stated_total is not certified: it has 120 labels, and a 1% budget takes at least 299" in result.out
    )
    assert "estimates" in result.out
    assert json.loads(gate(*write_files(tmp_path), "--json").out)["strata"][0]["cells"][0]["accuracy"] == 1


def test_a_bad_line_is_reported_and_the_rest_is_calibrated(gate, tmp_path):
    command = write_files(tmp_path)
    with (tmp_path / "e.jsonl").open("a") as file:
        file.write("\n{broken")
    result = gate(*command)
    assert result.code == 1
    assert "e.jsonl" in result.err
    assert "121" in result.err
    assert cell_of(Calibration.load(tmp_path / "c.json"), "vendor").labels == 120


def test_the_report_stands_alone_and_keeps_names_as_text(gate, tmp_path):
    assert gate(*write_files(tmp_path, "<script>x</script>"), "--report", "r.html").code == 0
    page = (tmp_path / "r.html").read_text()
    assert page.count('role="img"') == 4
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")
